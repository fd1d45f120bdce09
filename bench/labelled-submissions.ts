import { classify } from '../src/classify/classify.ts';
import type { Failure } from '../src/instance/failure.ts';
import type { Instance } from '../src/instance/instance.ts';
import { isKept } from '../src/instance/verification.ts';
import { mapLimited } from '../src/jobs/batch.ts';
import type { Executor } from '../src/jobs/executor.ts';
import { scoreOf } from '../src/run/score.ts';
import { readSubmissions, type Submission } from '../src/store/submissions.ts';
import { verifyInstance } from '../src/verify/verify.ts';

export interface Graded {
  instance: string;
  name: string;
  label: Submission['label'];
  /** Undefined if it was resolved. */
  failure?: Failure;
}

export function isRight({ label, failure }: Graded): boolean {
  return failure?.mode === label.mode && String(failure.blame) === String(label.blame);
}

/** Grades and classifies each `submissions/<name>/` of an instance. The label is no part of what is classified. */
export async function classifySubmissions(instance: Instance, executor: Executor): Promise<Graded[]> {
  const submissions = await readSubmissions(instance.dir);
  if (submissions.length === 0) return [];
  const verification = await verifyInstance(instance, executor, { repeat: 1 });
  if (!isKept(verification.verdict))
    throw new Error(`${instance.id} is ${verification.verdict}: ${verification.reason}`);
  return mapLimited(submissions, executor.concurrency, async ({ name, label, patches }) => {
    const evaluation = await executor.evaluate({ instance, patches, repeat: 1 });
    const resolved = scoreOf(verification, evaluation).status === 'resolved';
    const failure = resolved ? undefined : await classify({ instance, verification, patches, evaluation, executor });
    return { instance: instance.id, name, label, failure };
  });
}
