import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { statusOf } from '../instance/evaluation.ts';
import type { Instance, Patches } from '../instance/instance.ts';
import { gradedTests, isKept, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { readIfPresent } from '../store/files.ts';

// What agents' tries at a one-repository solution mean for a verdict.

export type Try = Verification['challenges'][number];

export const PROOFS = 'challenge';

export const proofOf = (repo: string): string => `${PROOFS}/${repo}.patch`;

/** No verdict rests on a single run. */
export async function solvesEveryTime(
  instance: Instance,
  verification: Verification,
  patches: Patches,
  executor: Executor,
): Promise<boolean> {
  const graded = gradedTests(verification);
  if (Object.keys(patches).length === 0 || graded.length === 0) return false;
  for (let repeat = 1; repeat <= verification.repeat; repeat++) {
    const evaluation = await executor.evaluate({ instance, patches, repeat, graded });
    if (graded.some((id) => statusOf(evaluation, id) !== 'passed')) return false;
  }
  return true;
}

export function withTries(verification: Verification, tries: readonly Try[]): Verification {
  const repeated = ({ repo, agent }: Try): boolean => tries.some((now) => now.repo === repo && now.agent === agent);
  const challenges = [...verification.challenges.filter((earlier) => !repeated(earlier)), ...tries];
  const solved = tries.filter((each) => each.solved);
  if (solved.length === 0 || !isKept(verification.verdict)) return { ...verification, challenges };
  const reason = solved
    .map(({ agent, repo, proof }) => `The agent ${agent} solved it in ${repo} alone: see ${proof}.`)
    .join(' ');
  return {
    ...verification,
    verdict: 'single-repo',
    reason,
    sufficient: solved.map(({ repo }) => repo).sort(),
    challenges,
  };
}

/** Tries at the same code and tests stand, however the task is worded. Otherwise a solution stands if it still passes. */
export async function withEarlierTries(
  instance: Instance,
  verification: Verification,
  earlier: Verification,
  executor: Executor,
): Promise<Verification> {
  const waivedIn = ({ waived = {} }: Verification): string[] => Object.keys(waived).sort();
  const isSameCode = earlier.codeDigest !== undefined && earlier.codeDigest === instance.codeDigest;
  if (
    earlier.digest === instance.digest ||
    (isSameCode && isDeepStrictEqual(waivedIn(earlier), waivedIn(verification)))
  )
    return withTries(verification, earlier.challenges);

  const standing: Try[] = [];
  for (const each of earlier.challenges) {
    if (!each.solved || !Object.hasOwn(instance.manifest.repos, each.repo)) continue;
    const patch = await readIfPresent(path.join(instance.dir, proofOf(each.repo)));
    if (patch && (await solvesEveryTime(instance, verification, { [each.repo]: patch }, executor))) standing.push(each);
  }
  return withTries(verification, standing);
}
