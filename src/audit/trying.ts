import { patchOf, writeBlob } from '../git/changes.ts';
import { MODE } from '../git/objects.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import { changedRepos, codeDigestOf, type Instance, type PatchSet, referenceFor } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import { keyOf } from '../store/files.ts';
import { changesOf, type Part, type RepoBase } from '../workspace/workbench.ts';

// Running the hidden tests on variants of the reference.

/** The same instance but for `difference`, which its evaluations are cached by too. */
export function differing(instance: Instance, difference: unknown): Instance {
  const [digest, codeDigest] = [keyOf(instance.digest, difference), keyOf(codeDigestOf(instance), difference)];
  return { ...instance, digest, codeDigest };
}

export function evaluateReference(instance: Instance, executor: Executor, fresh?: boolean): Promise<Evaluation> {
  return executor.evaluate({ instance, patches: referenceFor(changedRepos(instance)), repeat: 1, fresh });
}

/**
 * A variant can loop for ever, so it gets a few times what the reference took, and not the instance's whole limit.
 * The limit is a power of two, so that a later audit finds the same evaluations in the cache.
 */
export function hurried(instance: Instance, { builds, suites }: Evaluation): Instance {
  const slowest = Math.max(0, ...[...builds, ...suites].map(({ seconds }) => seconds));
  const testSeconds = 2 ** Math.ceil(Math.log2(10 + 4 * slowest));
  const { manifest } = instance;
  if (testSeconds >= manifest.limits.testSeconds) return instance;
  return {
    ...differing(instance, testSeconds),
    manifest: { ...manifest, limits: { ...manifest.limits, testSeconds } },
  };
}

export const STALE_REFERENCE = 'the reference no longer passes its tests here: run "lockstep verify --fresh"';

/** A part's patch with other contents for some files. Null leaves a file as it is at the base. */
export async function patchWith(repo: RepoBase, part: Part, files: Map<string, Buffer | null>): Promise<Buffer> {
  const changes = new Map(changesOf(part));
  for (const [file, content] of files) {
    if (content === null) changes.delete(file);
    else changes.set(file, { mode: changes.get(file)?.mode ?? MODE.file, oid: await writeBlob(repo.store, content) });
  }
  return patchOf(repo, changes);
}

/** Repositories without a patch here are at the reference. */
export async function evaluateVariant(
  instance: Instance,
  executor: Executor,
  altered: PatchSet,
  repeat = 1,
): Promise<Evaluation> {
  const patches = { ...referenceFor(changedRepos(instance)), ...altered };
  const evaluation = await executor.evaluate({ instance, patches, repeat, trusted: true });
  const [invalid] = evaluation.invalidPatches;
  if (invalid) throw new InfrastructureError(`a variant of ${invalid.repo} does not apply: ${invalid.message}`);
  return evaluation;
}
