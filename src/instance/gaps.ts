import { firstFew } from '../common/text.ts';
import type { Instance } from './instance.ts';
import { repoOfSuite } from './stages.ts';
import type { TestRole, Verdict, Verification } from './verification.ts';

/** These say that a patch was not needed, which a repository that was never run cannot show. */
const FROM_ABSENCE: readonly Verdict[] = ['no-target-tests', 'single-repo', 'redundant-repo'];

/**
 * Why the verdict cannot be trusted, if it may rest on a repository that was not built or tested.
 * `skipped` holds the change's new tests that skip with all patches.
 */
export function gapBehind(
  { manifest, solution, tests: hidden }: Pick<Instance, 'manifest' | 'solution' | 'tests'>,
  { verdict, tests }: Pick<Verification, 'verdict' | 'tests'>,
  skipped: readonly string[] = [],
): string | undefined {
  if (manifest.kind !== 'coordinated' || Object.keys(solution).length < 2) return undefined;
  if (!FROM_ABSENCE.includes(verdict) && verdict !== 'independent') return undefined;
  // Where nothing is installed, tests that all fail are the fault of the tests.
  const hasSetup = manifest.environment.setup !== undefined;
  const gaps = Object.entries(manifest.repos).flatMap(([name, { gap, reaches = [] }]) => {
    const suites = manifest.suites.filter((suite) => repoOfSuite(suite) === name);
    const isOwn = (id: string): boolean => suites.some((suite) => id.startsWith(`${suite.name}::`));
    const servers = reaches.join(' and ');
    // They may be the very tests that join, as when they skip on the server's version.
    if (servers && skipped.some(isOwn))
      return `${name}: new tests skip against ${servers}: ${firstFew(skipped.filter(isOwn))}`;
    if (verdict === 'independent') return [];
    if (gap) return `${name}: ${gap}`;
    // A server's own tests cannot reach its clients.
    const isServer = reaches.length === 0 && Object.values(manifest.repos).some((each) => each.reaches?.includes(name));
    if (suites.length === 0 || !Object.hasOwn(hidden, name) || isServer) return [];
    const own = Object.entries(tests).filter(([id]) => isOwn(id));
    const has = (...roles: TestRole['role'][]): boolean => own.some(([, { role }]) => roles.includes(role));
    if (hasSetup && verdict !== 'no-target-tests' && !has('target', 'guard', 'flaky', 'waived')) {
      return `${name}: none of its tests passes with all patches`;
    }
    const isUnserved = reaches.length > 0 && !has('target') && has('never-passes');
    return isUnserved ? `${name}: none of its tests comes to pass, and some skip or fail against ${servers}` : [];
  });
  if (gaps.length === 0) return undefined;
  const advice = 'Mend the environment with `build --recipes` or `build --agent`.';
  return `The cells read as ${verdict}, but they do not show it. ${gaps.join('. ')}. ${advice}`;
}
