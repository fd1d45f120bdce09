import { keepAudited } from '../../audit/audit-record.ts';
import { writeDataset } from '../../exchange/dataset/write.ts';
import { writeHarborTask } from '../../exchange/harbor/task.ts';
import { type Sorted, sortByVerdict } from '../../exchange/verified.ts';
import { EXIT, InfrastructureError, InputError } from '../../instance/errors.ts';
import { GRADER_VERSION } from '../../instance/evaluation.ts';
import type { Instance } from '../../instance/instance.ts';
import type { Verification } from '../../instance/verification.ts';
import type { Executor } from '../../jobs/executor.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { loadInstances } from '../../store/instances.ts';
import { currentVerification, readVerification } from '../../verify/stored.ts';
import { errorVerification } from '../../verify/verify.ts';
import type { ExportFlags, HarborFlags } from '../commands/export/instances.ts';
import { localExecutorFor } from '../execution.ts';
import { note, print, printJson, status } from '../terminal.ts';

export async function jsonl(paths: string[], flags: ExportFlags): Promise<void> {
  const executor = await localExecutorFor(flags, { scripted: true });
  // A verification from any sandbox will do, since whoever imports it verifies again in their own.
  const sorted = await select(paths, flags, executor, async (instance) => {
    const stored = await readVerification(instance);
    return stored?.grader === GRADER_VERSION ? stored : verifyHere(instance, executor);
  });
  await writeDataset(flags.out, sorted.kept, { cacheDir: defaultCacheDir(), signal: executor.signal, onNotice: note });
  finish(sorted, flags);
}

export async function harbor(paths: string[], flags: HarborFlags): Promise<void> {
  const executor = await localExecutorFor(flags, { scripted: true });
  const sorted = await select(paths, flags, executor, (instance) => verifyHere(instance, executor));
  for (const verified of sorted.kept) {
    const { instance } = verified;
    await writeHarborTask(verified, await executor.workbench(instance), {
      ...flags,
      ...executor.prepareOptions(instance),
      calibration: await executor.calibration(instance),
    });
  }
  finish(sorted, flags);
}

function verifyHere(instance: Instance, executor: Executor): Promise<Verification> {
  const onProgress = (done: number, total: number): void => status(`${instance.id}: verifying, ${done}/${total}`);
  return currentVerification(instance, executor, { onNotice: note, onProgress }).catch((error: unknown) => {
    if (error instanceof InfrastructureError) return errorVerification(instance, error.message);
    throw error;
  });
}

async function select(
  paths: string[],
  flags: ExportFlags,
  executor: Executor,
  verify: (instance: Instance) => Promise<Verification>,
): Promise<Sorted> {
  const all = await loadInstances(paths, flags);
  const sorted = await sortByVerdict(flags.audited ? await keepAudited(all, note) : all, executor.concurrency, verify);
  status('');
  for (const { id, verdict, reason } of sorted.skipped) note(`Skipping ${id}, whose verdict is ${verdict}: ${reason}`);
  if (sorted.kept.length > 0) return sorted;
  throw new (hasErrors(sorted) ? InfrastructureError : InputError)(
    `no instance is kept, so ${flags.out} was not written`,
  );
}

function hasErrors({ skipped }: Sorted): boolean {
  return skipped.some(({ verdict }) => verdict === 'error');
}

function finish(sorted: Sorted, { out, json }: ExportFlags): void {
  const { kept, skipped } = sorted;
  status('');
  if (json) printJson({ out, exported: kept.map(({ instance }) => instance.id), skipped });
  else print(`${kept.length} exported to ${out}, ${skipped.length} skipped.`);
  if (hasErrors(sorted)) process.exitCode = EXIT.infrastructure;
}
