import { auditSubject, undecidedAudit } from '../audit/audit.ts';
import { type Audit, PROPERTIES } from '../audit/audit-record.ts';
import type { CheckOptions } from '../audit/coverage/run.ts';
import { type Bank, readBank } from '../audit/judge/bank.ts';
import { loadSubjects } from '../audit/subjects.ts';
import { InputError, LockstepError } from '../instance/errors.ts';
import { mapLimited } from '../jobs/batch.ts';
import { checkedClient, type ModelClient } from '../model/client.ts';
import { exists } from '../store/files.ts';
import { localExecutorFor } from './execution.ts';
import type { AuditOptions } from './options.ts';

export const DEFAULT_BANK = 'audit-bank.yaml';

export async function audit(paths: readonly string[], options: AuditOptions): Promise<Audit[]> {
  const { only, onError } = options;
  const how = { ...(await judgeFor(options)), ...checkOptionsFor(options), properties: only ? [only] : PROPERTIES };
  const subjects = await loadSubjects(paths, options);
  const executor = localExecutorFor(options, { scripted: true });
  return mapLimited(subjects, executor.concurrency, async (subject) => {
    const onFailure = onError && ((error: LockstepError): void => onError(error, subject.id));
    const result = await auditSubject(subject, executor, { ...how, onFailure }).catch((error: unknown) => {
      if (!(error instanceof LockstepError) || executor.signal.aborted || !onFailure) throw error;
      onFailure(error);
      return undecidedAudit(subject, error.message);
    });
    options.onResult?.(result);
    return result;
  });
}

export async function judgeFor(options: AuditOptions): Promise<{ model?: ModelClient; bank?: Bank }> {
  const { model, bank: given, onNotice } = options;
  const file = given ?? (model && (await exists(DEFAULT_BANK)) ? DEFAULT_BANK : undefined);
  const bank = file === undefined ? undefined : await readBank(file);
  if (bank && !model) throw new InputError('--bank goes with --model');
  if (bank && !given) onNotice?.(`Using the lessons in ${file}.`);
  return { model: model === undefined ? undefined : await checkedClient(model), bank };
}

export function checkOptionsFor({ pieces, mutations, only, onNotice, onProgress }: AuditOptions): CheckOptions {
  return {
    budget: { pieces, mutations },
    execute: only !== 'clarity',
    onNotice,
    onProgress: (id, text) => onProgress?.(`${id}: ${text}`),
  };
}
