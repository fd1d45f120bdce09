import type { Instance } from '../../instance/instance.ts';
import type { LocalExecutor } from '../../jobs/local-executor.ts';
import { saveBeside } from '../../store/instances.ts';
import { undecidedAudit } from '../audit.ts';
import { AUDIT_FILE, type Audit, readAudit } from '../audit-record.ts';
import type { Subject } from '../subjects.ts';
import { checkSolvable, type SolvableOptions } from './check.ts';
import type { Solvable } from './record.ts';

/** Even one by earlier checks, which `solvable` gives no reason to drop. */
export async function auditSoFar(subject: Subject): Promise<Audit> {
  return ('instance' in subject && (await readAudit(subject.instance))) || undecidedAudit(subject, 'not audited');
}

/** Brings `solvable` up to date in an instance's stored audit, and leaves the other properties as they are. */
export async function auditSolvable(
  instance: Instance,
  executor: LocalExecutor,
  options: Omit<SolvableOptions, 'store'>,
): Promise<Solvable> {
  const { id, digest } = instance;
  const subject = { id, digest, instance };
  let audit = await auditSoFar(subject);
  // A run keeps the audit of the version that it ran, so that its report holds after the task is mended.
  const copies = options.runs
    .filter(({ run }) => run.instances.some((entry) => entry.id === id && entry.digest === digest))
    .map(({ folder }) => folder.instanceFile(id, ''));
  const store = async (solvable: Solvable): Promise<void> => {
    audit = { ...(await auditSoFar(subject)), solvable };
    for (const dir of [instance.dir, ...copies])
      await saveBeside({ ...instance, dir }, AUDIT_FILE, audit, options.onNotice);
  };
  await checkSolvable(instance, executor, { ...options, store });
  return audit.solvable;
}
