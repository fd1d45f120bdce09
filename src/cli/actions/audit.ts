import { auditSubject, undecidedAudit } from '../../audit/audit.ts';
import { type Audit, PROPERTIES, shortfalls } from '../../audit/audit-record.ts';
import type { CheckOptions } from '../../audit/coverage/run.ts';
import { type Bank, readBank } from '../../audit/judge/bank.ts';
import { loadSubjects, type Subject } from '../../audit/subjects.ts';
import { EXIT, InputError, LockstepError } from '../../instance/errors.ts';
import { mapLimited } from '../../jobs/batch.ts';
import { checkedClient, type ModelClient } from '../../model/client.ts';
import { exists } from '../../store/files.ts';
import type { AuditFlags } from '../commands/audit.ts';
import { localExecutorFor } from '../execution.ts';
import { formatAudit } from '../print/audit.ts';
import { note, print, printJson, status } from '../terminal.ts';

export const DEFAULT_BANK = 'audit-bank.yaml';

export async function judgeFor(flags: AuditFlags): Promise<{ model?: ModelClient; bank?: Bank }> {
  const file = flags.bank ?? (flags.model && (await exists(DEFAULT_BANK)) ? DEFAULT_BANK : undefined);
  const bank = file === undefined ? undefined : await readBank(file);
  if (bank && !flags.model) throw new InputError('--bank goes with --model');
  if (bank && !flags.bank) note(`Using the lessons in ${file}.`);
  return { model: flags.model === undefined ? undefined : await checkedClient(flags.model), bank };
}

export function checkOptionsFor({ pieces, mutations }: AuditFlags): CheckOptions {
  return { budget: { pieces, mutations }, onNotice: note, onProgress: (id, text) => status(`${id}: ${text}`) };
}

export async function audit(paths: string[], flags: AuditFlags): Promise<void> {
  const properties = flags.only ? [flags.only] : PROPERTIES;
  const exits = new Set<number>();
  const onFailure = (error: LockstepError): void => void exits.add(error.exitCode);
  const options = { ...(await judgeFor(flags)), ...checkOptionsFor(flags), properties, onFailure };
  const subjects = await loadSubjects(paths, flags);
  const executor = await localExecutorFor(flags, { scripted: true });

  const auditOne = async (subject: Subject): Promise<Audit> => {
    const result = await auditSubject(subject, executor, options).catch((error: unknown) => {
      // One instance's broken environment must not cost the rest of the batch.
      if (!(error instanceof LockstepError) || executor.signal.aborted) throw error;
      onFailure(error);
      return undecidedAudit(subject, error.message);
    });
    if (properties.some((property) => result[property].judge?.label === 'unjudged')) exits.add(EXIT.infrastructure);
    if (flags.json) note(`${result.id}: ${shortfalls(result).join(', ') || 'ok'}`);
    else print(`${formatAudit(result, properties)}\n`);
    return result;
  };
  const audits = await mapLimited(subjects, executor.concurrency, auditOne).finally(() => status(''));

  const passed = audits.filter((one) => properties.every((property) => one[property].ok)).length;
  const failed = audits.filter((one) => properties.some((property) => one[property].ok === false)).length;
  if (flags.json) printJson({ instances: audits });
  else if (audits.length > 1)
    print(`${passed} passed, ${failed} failed, ${audits.length - passed - failed} undecided.`);
  if (exits.size > 0) process.exitCode = Math.min(...exits);
}
