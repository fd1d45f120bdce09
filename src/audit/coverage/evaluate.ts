import { patchOf, writeBlob } from '../../git/changes.ts';
import { MODE } from '../../git/objects.ts';
import { InfrastructureError } from '../../instance/errors.ts';
import type { Evaluation } from '../../instance/evaluation.ts';
import { changedRepos, codeDigestOf, type Instance, referenceFor } from '../../instance/instance.ts';
import type { Verification } from '../../instance/verification.ts';
import { mapLimited } from '../../jobs/batch.ts';
import type { Executor } from '../../jobs/executor.ts';
import { scoreOf } from '../../run/score.ts';
import { keyOf } from '../../store/files.ts';
import { changesOf, type RepoBase, type Workbench } from '../../workspace/workbench.ts';
import type { FindSurvivors } from './check.ts';
import type { Variant } from './planner.ts';
import { textOf } from './variants.ts';

/**
 * A mutation can loop for ever, so it gets a few times what the reference took, and not the instance's whole limit.
 * The limit is a power of two, so that a later audit finds the same evaluations in the cache.
 */
function hurried(instance: Instance, { builds, suites }: Evaluation): Instance {
  const slowest = Math.max(0, ...[...builds, ...suites].map(({ seconds }) => seconds));
  const testSeconds = 2 ** Math.ceil(Math.log2(10 + 4 * slowest));
  const { manifest, digest } = instance;
  if (testSeconds >= manifest.limits.testSeconds) return instance;
  return {
    ...instance,
    digest: keyOf(digest, testSeconds),
    codeDigest: keyOf(codeDigestOf(instance), testSeconds),
    manifest: { ...manifest, limits: { ...manifest.limits, testSeconds } },
  };
}

async function patchFor(repo: RepoBase, variant: Variant): Promise<Buffer> {
  const { file, encoding } = variant.change;
  const changes = new Map(changesOf(repo.reference));
  if (variant.edits === null) changes.delete(file);
  else {
    const oid = await writeBlob(repo.store, Buffer.from(textOf(variant) ?? '', encoding));
    changes.set(file, { mode: changes.get(file)?.mode ?? MODE.file, oid });
  }
  return patchOf(repo, changes);
}

export async function survivorFinder(
  { instance, repos }: Workbench,
  verification: Verification,
  executor: Executor,
  onEvaluated: () => void,
): Promise<FindSurvivors> {
  const reference = referenceFor(changedRepos(instance));
  const passes = (evaluation: Evaluation): boolean => scoreOf(verification, evaluation).status === 'resolved';
  const quick = hurried(instance, await executor.evaluate({ instance, patches: reference, repeat: 1 }));
  // If the reference itself failed here, every variant would seem to be noticed.
  if (!passes(await executor.evaluate({ instance: quick, patches: reference, repeat: 1, fresh: true }))) {
    throw new InfrastructureError('the reference no longer passes its tests here: run "lockstep verify --fresh"');
  }

  const survives = async (variant: Variant): Promise<boolean> => {
    const patches = { ...reference };
    for (const repo of repos) if (repo.name === variant.change.repo) patches[repo.name] = await patchFor(repo, variant);
    const evaluation = await executor.evaluate({ instance: quick, patches, repeat: 1, trusted: true });
    const [invalid] = evaluation.invalidPatches;
    if (invalid)
      throw new InfrastructureError(`a variant of ${variant.change.file} does not apply: ${invalid.message}`);
    onEvaluated();
    return passes(evaluation);
  };
  return async (variants) => {
    const survived = await mapLimited(variants, executor.concurrency, survives);
    return variants.filter((_, index) => survived[index]);
  };
}
