import { clarityOf } from '../audit/audit.ts';
import { oneLine } from '../common/text.ts';
import { InfrastructureError, InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { type Waivers, waiversSchema } from '../instance/manifest.ts';
import { isKept, type Verification } from '../instance/verification.ts';
import type { LocalExecutor } from '../jobs/local-executor.ts';
import { keyOf } from '../store/files.ts';
import { parseJson, validate } from '../store/input.ts';
import { verifyAndSave } from '../verify/stored.ts';
import { copiedRuns } from './copies.ts';
import { type Draft, TASK_ANSWER, WAIVERS_ANSWER } from './draft.ts';
import type { Material } from './material.ts';

export interface Subject {
  instance: Instance;
  verification: Verification;
  /** What a draft may not copy. */
  sources: Material['sources'];
}

/** Finds all that is wrong with an answer at once, since each turn costs. */
export async function checkDraft(
  answers: Draft['answers'],
  subject: Subject,
  executor: LocalExecutor,
  onProgress: (text: string) => void,
): Promise<Draft> {
  const task = answers[TASK_ANSWER] ?? '';
  const { instance, ...waived } = await tryWaivers(answers[WAIVERS_ANSWER], subject, executor);
  if (task.trim() === '') {
    const findings = [`Nothing was written to $LOCKSTEP_ANSWERS/${TASK_ANSWER}.`, ...waived.findings];
    return { ...waived, answers, findings, notes: [] };
  }
  const copies = subject.sources.flatMap(({ name, text }) =>
    copiedRuns(task, text).map(
      (run) =>
        `These words are copied from ${name}: "${oneLine(run, 200)}". Use your own, or backticks for exact text.`,
    ),
  );
  const clarity = await clarityOf({ ...instance, task }, executor, { onProgress: (_, text) => onProgress(text) });
  const said = (wanted: 'fault' | 'note'): string[] =>
    clarity.findings.flatMap(({ severity, text }) => (severity === wanted ? text : []));
  return {
    ...waived,
    answers,
    findings: [...waived.findings, ...copies, ...said('fault')],
    notes: [
      ...(clarity.unchecked ? [`Clarity was not checked to its end: ${clarity.unchecked}.`] : []),
      ...said('note'),
    ],
  };
}

type Waived = Pick<Draft, 'waive' | 'verification' | 'findings'> & { instance: Instance };

/** Waivers are taken all together or not at all. */
async function tryWaivers(answer: string | undefined, subject: Subject, executor: LocalExecutor): Promise<Waived> {
  const { instance, verification } = subject;
  const without = (...findings: string[]): Waived => ({ instance, verification, waive: {}, findings });
  let waive: Waivers;
  try {
    waive = validate(waiversSchema, parseJson(answer?.trim() || '{}', WAIVERS_ANSWER), WAIVERS_ANSWER);
  } catch (error) {
    if (error instanceof InputError) return without(error.message);
    throw error;
  }
  const unknown = Object.keys(waive).filter((id) => !Object.hasOwn(verification.tests, id));
  if (unknown.length > 0 || Object.keys(waive).length === 0)
    return without(...unknown.map((id) => `${WAIVERS_ANSWER}: no test has the id ${JSON.stringify(id)}.`));

  const manifest = { ...instance.manifest, waive: { ...instance.manifest.waive, ...waive } };
  const draft = { ...instance, manifest, digest: keyOf(instance.digest, waive), isDraft: true };
  const left = await verifyAndSave(draft, executor, { repeat: verification.repeat, rule: verification.rule });
  if (left.verdict === 'error') throw new InfrastructureError(left.reason);
  if (isKept(left.verdict)) return { instance: draft, verification: left, waive, findings: [] };
  return without(
    `${WAIVERS_ANSWER}: without these tests the verdict is ${left.verdict}. ${left.reason} Waive fewer, and state what the others need.`,
  );
}
