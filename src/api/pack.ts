import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { keepAudited } from '../audit/audit-record.ts';
import { firstFew } from '../common/text.ts';
import { describeInstance } from '../exchange/pack/describe.ts';
import { stage } from '../exchange/pack/stage.ts';
import { type Ready, writePack } from '../exchange/pack/write.ts';
import { type Sorted, sortByVerdict } from '../exchange/verified.ts';
import { InfrastructureError, InputError } from '../instance/errors.ts';
import { GRADER_VERSION } from '../instance/evaluation.ts';
import type { Instance } from '../instance/instance.ts';
import { nameSchema } from '../instance/manifest.ts';
import type { PackName } from '../instance/pack.ts';
import type { Verification } from '../instance/verification.ts';
import { mapLimited } from '../jobs/batch.ts';
import { LocalExecutor } from '../jobs/local-executor.ts';
import { missesTargets, scoringVerification } from '../run/frozen.ts';
import { type Filters, selectInstances } from '../run/select.ts';
import { hostLogins } from '../sandbox/downloads/locked-settings.ts';
import { needlesOf } from '../sandbox/setup.ts';
import { withScratch } from '../store/cache.ts';
import { checkOutFile, isWithin, randomId } from '../store/files.ts';
import { validate } from '../store/input.ts';
import { readVerification } from '../verify/stored.ts';
import { cacheOf, localExecutorFor, settingsOf } from './execution.ts';
import type { Options } from './options.ts';
import { openInstances } from './paths.ts';

export interface PackOptions extends Options, Filters {
  name: string;
  tag: string;
  out: string;
  environments?: boolean;
  audited?: boolean;
}

export interface PackResult extends PackName {
  out: string;
  bytes: number;
  instances: string[];
  /** Those that `verify` rejects. */
  skipped: Sorted['skipped'];
}

/** Any failure ends it: a benchmark that lacks an instance by accident would look like any other. */
export async function pack(paths: readonly string[], options: PackOptions): Promise<PackResult> {
  const { name, tag, out, onNotice = () => {} } = options;
  validate(nameSchema, name, '--name');
  validate(nameSchema, tag, '--tag');
  await checkOutFile(out);
  const executor = localExecutorFor(options, { scripted: true });
  const selected = await selectInstances(await openInstances(paths, options), options, executor);
  const instances = options.audited ? await keepAudited(selected, onNotice) : selected;
  const holder = instances.find(({ dir }) => isWithin(dir, path.resolve(out)));
  if (holder) throw new InputError(`--out must lie outside the instance ${holder.dir}`);
  const { kept, skipped } = await sortByVerdict(instances, executor.concurrency, (instance) =>
    naming(instance, verificationOf(instance, executor, options)),
  );
  for (const { id, verdict, reason } of skipped) onNotice(`Skipping ${id}, whose verdict is ${verdict}: ${reason}`);
  if (kept.length === 0) throw new InputError(`no instance is kept, so ${out} was not written`);

  const cacheDir = cacheOf(options);
  const how = { cacheDir, signal: executor.signal };
  const withoutOwnTools = new LocalExecutor({ ...settingsOf(options), scripted: true, withoutOwnTools: true });
  const digest = await withScratch(cacheDir, async (root) => {
    // With a new key no environment is found in the cache, so every setup runs, and is recorded.
    const frozen = { key: randomId(), root };
    const ready = await mapLimited(kept, executor.concurrency, async (verified) => {
      const staged = await stage(verified, path.join(root, 'instances', verified.instance.id), how);
      const instance = { ...staged, frozen };
      // Nobody else has the toolchains in this user's home. Most setups install their own where they find none.
      const portable = makeReady(instance, withoutOwnTools, options).catch((error: unknown) => {
        if (!(error instanceof InfrastructureError)) throw error;
        return makeReady(instance, executor, options);
      });
      return naming(staged, portable);
    });
    const secrets = needlesOf([...Object.values(options.secrets ?? {}), ...(await hostLogins())]);
    return writePack(root, ready, { ...options, ...how, secrets });
  });
  const ids = kept.map(({ instance }) => instance.id);
  return { name, version: tag, digest, out, bytes: (await stat(out)).size, instances: ids, skipped };
}

function naming<T>({ id }: Instance, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof InfrastructureError ? new InfrastructureError(`${id}: ${error.message}`) : error;
  });
}

/** One from any sandbox will do, since its reference is tried again in the environment that is packed. */
async function verificationOf(instance: Instance, executor: LocalExecutor, options: Options): Promise<Verification> {
  const stored = await readVerification(instance);
  const onProgress = (done: number, total: number): void =>
    options.onProgress?.(`${instance.id}: verifying, ${done}/${total}`);
  const verification =
    stored?.grader === GRADER_VERSION && !missesTargets(instance, stored)
      ? stored
      : await scoringVerification(instance, executor, { onNotice: options.onNotice, onProgress });
  if (verification.verdict === 'error') throw new InfrastructureError(verification.reason);
  return verification;
}

async function makeReady(instance: Instance, executor: LocalExecutor, options: PackOptions): Promise<Ready> {
  const { environments = false, onNotice } = options;
  // Asked for like this, it stays in the cache until it is packed.
  if (environments && !(await executor.workbench(instance)).environment.isolated)
    throw new InputError('--environments needs Docker or bubblewrap: without them no environment is kept');
  return executor.withWorkbench(instance, async (bench) => {
    options.onProgress?.(`${instance.id}: trying the reference`);
    await scoringVerification(instance, executor);
    const entry = await describeInstance(bench, environments, executor.signal);
    const personal = entry.environment?.needs.filter((file) => isWithin(homedir(), file)) ?? [];
    if (personal.length > 0) {
      throw new InputError(
        `the environment of ${instance.id} uses ${firstFew(personal)}, which nobody else has. ` +
          'Have its setup install that toolchain, or use --sandbox docker.',
      );
    }
    if (instance.manifest.environment.setup && !entry.locked)
      onNotice?.(`${instance.id}: with LOCKSTEP_SHARE_DOWNLOADS=never, nothing that setup fetches is locked`);
    return { bench, entry };
  });
}
