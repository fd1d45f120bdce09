import { firstFew } from '../../../../common/text.ts';
import type { Plan, RepoChange } from '../../../shared/ecosystem.ts';
import { type Module, withDependencies } from '../../../shared/modules.ts';
import type { Target } from '../suites.ts';
import { buildScript, HOME, proofScript, setupScript, suiteOf } from './scripts.ts';
import { gradleFor } from './version.ts';

const OTHER_SOURCE_SET = /(^|\/)src\/(?!(main|test|testFixtures)\/)[\w-]+\/(java|kotlin|groovy|scala)\//;

/** `targets` are the changed modules of `own`, and `modules` those of every repository, whatever builds it. */
export function gradlePlan(
  own: readonly RepoChange[],
  targets: readonly Target[],
  modules: readonly Module[],
  date: Date,
): Plan {
  const changed = targets.map(({ module }) => module);
  const built = withDependencies(changed, modules);
  const { image, toolchain } = gradleFor(own, date);
  return {
    image,
    toolchains: [toolchain],
    env: {},
    path: [`${HOME}/bin`],
    setup: setupScript(own, built, modules),
    linkProof: proofScript(changed, modules),
    builds: Object.fromEntries(own.map((repo) => [repo.name, buildScript(repo, built)])),
    suites: targets.filter(({ files }) => files.length > 0).map(suiteOf),
    notes: own.flatMap(unrunTests),
  };
}

function unrunTests({ name, tests }: RepoChange): string[] {
  const unrun = tests.filter((file) => OTHER_SOURCE_SET.test(file));
  return unrun.length > 0 ? [`${name}: only Gradle's task test is run, which may leave out ${firstFew(unrun)}`] : [];
}
