import { access, constants } from 'node:fs/promises';
import path from 'node:path';
import type { AgentSetup } from '../attempt/job.ts';
import { isAuthored } from '../build/authored.ts';
import { InfrastructureError, InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Waivers } from '../instance/manifest.ts';
import { isKept } from '../instance/verification.ts';
import type { LocalExecutor } from '../jobs/local-executor.ts';
import type { Allowance } from '../model/allowance.ts';
import { agentName } from '../run/agent-plan.ts';
import { chargedTo, consult } from '../run/consult.ts';
import type { LoadOptions } from '../store/instances.ts';
import { currentVerification } from '../verify/stored.ts';
import { questionFor } from './brief.ts';
import { checkDraft, type Subject } from './check.ts';
import { type Draft, TASK_ANSWER, WAIVERS_ANSWER } from './draft.ts';
import { adopt, DRAFT_FILE, FINDINGS_FILE, originalTask, saveDraft } from './files.ts';
import { type Exhibit, readMaterial } from './material.ts';

export type AuthorResult = { id: string; dir: string } & (
  | { status: 'authored'; drafts: number; waived: Waivers; notes: string[] }
  /** The earlier task stays. `draftFile` and `findingsFile` hold the last draft, and what is wrong with it. */
  | { status: 'failed'; drafts: number; findings: string[]; draftFile: string; findingsFile: string }
  | { status: 'skipped' | 'error'; reason: string }
);

export interface Commission extends LoadOptions {
  executor: LocalExecutor;
  setup: AgentSetup;
  cacheDir: string;
  /** How often a draft may be sent back. */
  rounds: number;
  label?: string | undefined;
  again?: boolean | undefined;
  allowance?: Allowance | undefined;
  onProgress(text: string): void;
  onNotice?: ((text: string) => void) | undefined;
}

/** Has an agent write one instance's task. The task is replaced only by a draft that passes every check. */
export async function authorInstance(instance: Instance, commission: Commission): Promise<AuthorResult> {
  const { id, dir, manifest } = instance;
  const { executor, setup, onProgress, onNotice } = commission;
  const skipped = (reason: string): AuthorResult => ({ id, dir, status: 'skipped', reason });
  if (isAuthored(manifest) && !commission.again) return skipped('it is authored already; --again writes it anew');
  if (manifest.kind === 'generation' || manifest.kind === 'port')
    return skipped(`the task of a ${manifest.kind} instance is a specification, and not an issue`);
  await access(dir, constants.W_OK).catch(() => {
    throw new InputError(`${dir} is read-only, so its task cannot be written`);
  });
  const verification = await currentVerification(instance, executor, {
    onNotice,
    onProgress: (done, total) => onProgress(`verifying, ${done}/${total} evaluations`),
  });
  if (verification.verdict === 'error') throw new InfrastructureError(verification.reason);
  if (!isKept(verification.verdict)) return skipped(`${verification.verdict}: ${verification.reason.split('\n')[0]}`);

  const material = await readMaterial(instance, verification, executor, commission.cacheDir);
  const sources = [{ name: 'the earlier task', text: await originalTask(instance) }, ...material.sources];
  let draft: Draft | undefined;
  for (let drafts = 1; ; drafts++) {
    const report = (text: string): void => onProgress(`draft ${drafts}: ${text}`);
    draft = await nextDraft({ instance, verification, sources }, material.exhibits, draft, {
      ...commission,
      onProgress: report,
    });
    await saveDraft(instance, draft);
    const { findings, notes, waive } = draft;
    if (findings.length === 0) {
      const [agent, model] = [agentName(setup.agent), setup.model];
      const taskWrittenBy = commission.label ?? model ?? agent;
      const authored = { agent, ...(model && { model }), drafts, at: new Date().toISOString() };
      await adopt(instance, draft, { taskWrittenBy, authored }, commission);
      return { id, dir, status: 'authored', drafts, waived: waive, notes };
    }
    if (drafts > commission.rounds) {
      const files = { draftFile: path.join(dir, DRAFT_FILE), findingsFile: path.join(dir, FINDINGS_FILE) };
      return { id, dir, status: 'failed', drafts, findings, ...files };
    }
    onNotice?.(`${id}: draft ${drafts} is sent back. Findings: ${findings.length}.`);
  }
}

async function nextDraft(
  subject: Subject,
  exhibits: readonly Exhibit[],
  earlier: Draft | undefined,
  { executor, setup, allowance, onProgress }: Commission,
): Promise<Draft> {
  allowance?.check();
  onProgress('writing');
  const { answers: written, attempt } = await consult(
    executor,
    { ...setup, limits: { ...setup.limits, runCostUsd: allowance?.left } },
    subject.instance,
    await questionFor(exhibits, earlier),
    allowance && chargedTo(allowance),
  );
  if (attempt.unfinished) allowance?.check();
  const { stopReason } = attempt.effort;
  // What a turn left when it was cut short may be half a task, which no check could tell.
  const unfinished = stopReason === 'finished' ? [] : [`The turn ended unfinished (${stopReason ?? 'cost-limit'}).`];
  if (earlier && !written[TASK_ANSWER]?.trim())
    return { ...earlier, findings: [...new Set([...earlier.findings, ...unfinished])] };
  const answers = Object.fromEntries(
    Object.entries(written).filter(([name]) => name === TASK_ANSWER || name === WAIVERS_ANSWER),
  );
  await saveDraft(subject.instance, { answers, findings: ['Its checks did not end.'] });
  onProgress('checking');
  const draft = await checkDraft(answers, subject, executor, onProgress);
  return { ...draft, findings: [...unfinished, ...draft.findings] };
}
