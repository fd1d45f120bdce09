import type { Change, Ecosystem, Plan, RepoChange } from '../../shared/ecosystem.ts';
import { changedModules, modulesOf } from '../../shared/modules.ts';
import { mavenManifests } from './manifest.ts';
import { buildScript, HOME, proofScript, setupScript, suiteOf } from './scripts.ts';
import { SOURCE, testClassesOf } from './suites.ts';
import { javaFor } from './version.ts';

const SECONDS_PER_CLASS = 10;

export const maven: Ecosystem = {
  ...mavenManifests,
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
  const targets = changed.map((module) => ({ module, classes: testClassesOf(module, changed, change.tests) }));
  const builds = Object.fromEntries(own.map((repo) => [repo.name, buildScript(repo, changed, modules)]));
  const { image, toolchain } = javaFor(modules, change.date);
  return {
    image,
    toolchains: [toolchain],
    env: {},
    path: [`${HOME}/bin`],
    setup: setupScript({ own, modules, changed, builds }),
    linkProof: proofScript(changed, modules),
    builds,
    suites: targets.flatMap(({ module, classes }) => (classes.length > 0 ? suiteOf(module, classes, modules) : [])),
    testSeconds: 900 + SECONDS_PER_CLASS * Math.max(0, ...targets.map(({ classes }) => classes.length)),
  };
}
