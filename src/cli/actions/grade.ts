import { InputError } from '../../instance/errors.ts';
import { predictionPlan, readPredictions } from '../../run/prediction-plan.ts';
import { executeRun } from '../../run/run.ts';
import { loadInstances } from '../../store/instances.ts';
import type { GradeFlags } from '../commands/grade.ts';
import { executorFor } from '../execution.ts';
import { finishRun, showProgress } from '../print/run.ts';
import { note } from '../terminal.ts';

export async function grade(file: string, flags: GradeFlags): Promise<void> {
  const all = await readPredictions(file);
  const instances = await loadInstances(flags.instances, flags);
  const ids = new Set(instances.map(({ id }) => id));
  const predictions = all.filter(({ value }) => !flags.skipUnknown || ids.has(value.instance_id));
  if (predictions.length === 0) throw new InputError(`${file}: no prediction is for any of the instances given`);
  if (predictions.length < all.length)
    note(`${all.length - predictions.length} of ${all.length} predictions are for other instances, and are left out.`);
  const executor = await executorFor(flags);
  const plan = predictionPlan(predictions, instances, executor, note);
  finishRun(await executeRun(plan, executor, flags.out, showProgress()), flags.json);
}
