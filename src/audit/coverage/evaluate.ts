import { InfrastructureError } from '../../instance/errors.ts';
import type { Evaluation } from '../../instance/evaluation.ts';
import type { PatchSet } from '../../instance/instance.ts';
import type { Verification } from '../../instance/verification.ts';
import { mapLimited } from '../../jobs/batch.ts';
import type { Executor } from '../../jobs/executor.ts';
import { scoreOf } from '../../run/score.ts';
import type { Workbench } from '../../workspace/workbench.ts';
import { evaluateReference, evaluateVariant, hurried, patchWith, STALE_REFERENCE } from '../trying.ts';
import type { FindSurvivors } from './check.ts';
import type { Variant } from './planner.ts';
import { textOf } from './variants.ts';

export async function survivorFinder(
  { instance, repos }: Workbench,
  verification: Verification,
  executor: Executor,
  onEvaluated: () => void,
): Promise<FindSurvivors> {
  const passes = (evaluation: Evaluation): boolean => scoreOf(verification, evaluation).status === 'resolved';
  const quick = hurried(instance, await evaluateReference(instance, executor));
  // If the reference itself failed here, every variant would seem to be noticed.
  if (!passes(await evaluateReference(quick, executor, true))) throw new InfrastructureError(STALE_REFERENCE);

  const survives = async (variant: Variant): Promise<boolean> => {
    const { repo: name, file, encoding } = variant.change;
    const files = new Map([[file, variant.edits && Buffer.from(textOf(variant) ?? '', encoding)]]);
    const patches: PatchSet = {};
    for (const repo of repos) if (repo.name === name) patches[name] = await patchWith(repo, repo.reference, files);
    const evaluation = await evaluateVariant(quick, executor, patches);
    onEvaluated();
    return passes(evaluation);
  };
  return async (variants) => {
    const survived = await mapLimited(variants, executor.concurrency, survives);
    return variants.filter((_, index) => survived[index]);
  };
}
