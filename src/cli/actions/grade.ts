import { predictionPlan, readPredictions } from '../../run/prediction-plan.ts';
import { executeRun } from '../../run/run.ts';
import { loadInstances } from '../../store/instances.ts';
import type { GradeFlags } from '../commands/grade.ts';
import { executorFor } from '../execution.ts';
import { finishRun, showProgress } from '../print/run.ts';
import { note } from '../terminal.ts';

export async function grade(file: string, flags: GradeFlags): Promise<void> {
  const predictions = await readPredictions(file);
  const instances = await loadInstances(flags.instances, flags);
  const executor = await executorFor(flags);
  const plan = predictionPlan(predictions, instances, executor, note);
  finishRun(await executeRun(plan, executor, flags.out, showProgress()), flags.json);
}
