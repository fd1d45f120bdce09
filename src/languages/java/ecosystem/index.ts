import { BuildError, type Change, type Ecosystem, type Plan, type RepoChange } from '../../shared/ecosystem.ts';
import { changedModules, dependsOn, type Module, modulesOf, withDependencies } from '../../shared/modules.ts';
import { gradlePlan } from './gradle/index.ts';
import { usesGradle } from './gradle/manifest.ts';
import { fullyNamed } from './gradle/names.ts';
import { mavenManifests } from './manifest.ts';
import { buildScript, HOME, proofScript, setupScript, suiteOf } from './scripts.ts';
import { SOURCE, type Target, testFilesOf } from './suites.ts';
import { javaFor } from './version.ts';

const SECONDS_PER_CLASS = 10;

export const maven: Ecosystem = {
  ...mavenManifests,
  completed: fullyNamed,
  isTest,
  plan,
};

/** The outermost source set decides: a package may be called `test`, and a fixture may be a whole project. */
function isTest(file: string): boolean | undefined {
  const [, above = '', sourceSet] = /^(.*?\/)??src\/(main|test[^/]*|it)\/(?=.*\/)/.exec(file) ?? [];
  const isJvm = /\/(java|kotlin|groovy|scala|resources)\//.test(file);
  if (sourceSet === undefined || !isJvm) return undefined;
  return sourceSet !== 'main' || (/(^|\/)tests?\//.test(above) && undefined);
}

function plan(own: readonly RepoChange[], change: Change): Plan {
  const modules = modulesOf(own, 'maven');
  const changed = changedModules(modules, SOURCE, change.tests);
  const targets = changed.map((module) => ({ module, files: testFilesOf(module, changed, change.tests) }));
  const part = (isGradle: boolean): [RepoChange[], Target[]] => [
    own.filter((repo) => usesGradle(repo) === isGradle),
    targets.filter(({ module }) => usesGradle(module.repo) === isGradle),
  ];
  const [ofMaven, ofGradle] = [part(false), part(true)];
  const plans = [
    ...(ofMaven[0].length > 0 ? [mavenPlan(...ofMaven, modules, changed, change.date)] : []),
    ...(ofGradle[0].length > 0 ? [gradlePlan(...ofGradle, modules, change.date)] : []),
  ];
  const testSeconds = 900 + SECONDS_PER_CLASS * Math.max(0, ...targets.map(({ files }) => files.length));
  return { ...plans.reduce(followedBy), testSeconds };
}

function followedBy(first: Plan, second: Plan): Plan {
  return {
    ...second,
    toolchains: [...first.toolchains, ...second.toolchains],
    path: [...first.path, ...second.path],
    setup: `(\n${first.setup}\n)\n${second.setup}`,
    linkProof: `${first.linkProof}\n${second.linkProof}`,
    builds: { ...first.builds, ...second.builds },
    suites: [...first.suites, ...second.suites],
  };
}

function mavenPlan(
  own: readonly RepoChange[],
  targets: readonly Target[],
  all: readonly Module[],
  allChanged: readonly Module[],
  date: Date,
): Plan {
  const modules = all.filter(({ repo }) => own.includes(repo));
  const changed = targets.map(({ module }) => module);
  for (const module of withDependencies(allChanged, all).filter((each) => modules.includes(each))) {
    const unlinked = all.find((other) => !modules.includes(other) && dependsOn(module, other));
    if (unlinked) throw new BuildError(`Maven builds ${module.path}, and cannot load Gradle's ${unlinked.path}`);
  }
  const builds = Object.fromEntries(own.map((repo) => [repo.name, buildScript(repo, allChanged, all)]));
  const { image, toolchain } = javaFor(modules, date);
  return {
    image,
    toolchains: [toolchain],
    env: {},
    path: [`${HOME}/bin`],
    setup: setupScript({ own, modules, changed, builds }),
    linkProof: proofScript(changed, modules),
    builds,
    suites: targets.flatMap((target) => (target.files.length > 0 ? suiteOf(target, modules) : [])),
  };
}
