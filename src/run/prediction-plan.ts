import { submitted } from '../attempt/attempt.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { anyPredictionSchema, type Prediction } from '../instance/prediction.ts';
import type { TrialKey } from '../instance/trial.ts';
import type { Executor } from '../jobs/executor.ts';
import { keyOf } from '../store/files.ts';
import { type Located, readRecords } from '../store/records.ts';
import { workIn } from './prediction-patches.ts';
import type { RunPlan } from './run.ts';
import { trialKey } from './trial-key.ts';

export function readPredictions(file: string): Promise<Located<Prediction>[]> {
  return readRecords(file, anyPredictionSchema, 'instance_id');
}

/** One trial for each prediction. Those of one agent for one instance that give no `attempt` are numbered in order. */
export function predictionPlan(
  predictions: readonly Located<Prediction>[],
  instances: readonly Instance[],
  executor: Executor,
  onNotice?: (text: string) => void,
): RunPlan {
  const byId = new Map(instances.map((instance) => [instance.id, instance]));
  const byTrial = new Map<string, Located<Prediction>>();
  const keys = new Map<string, TrialKey[]>();
  const counts = new Map<string, number>();
  for (const prediction of predictions) {
    const { value, where } = prediction;
    checkNames(prediction, byId.get(value.instance_id));
    const series = JSON.stringify([value.instance_id, value.model_name_or_path]);
    const attempt = value.attempt ?? (counts.get(series) ?? 0) + 1;
    if (!value.attempt && attempt === 2)
      onNotice?.(`${where} repeats an agent and an instance, so it counts as a further attempt.`);
    counts.set(series, attempt);
    const key = trialKey(value.instance_id, value.model_name_or_path, attempt);
    const twin = byTrial.get(key.id);
    if (twin)
      throw new InputError(`${where}: ${twin.where} is already attempt ${attempt} of this agent on ${key.instance}`);
    byTrial.set(key.id, prediction);
    if (!keys.has(key.instance)) keys.set(key.instance, []);
    keys.get(key.instance)?.push(key);
  }
  const unpredicted = instances.length - keys.size;
  if (unpredicted > 0)
    onNotice?.(`${unpredicted} of ${instances.length} instances have no prediction, and count for nothing.`);
  return {
    instances: instances.filter(({ id }) => keys.has(id)),
    settings: { predictions: keyOf([...byTrial].map(([id, { value }]) => `${id} ${keyOf(value.model_patch)}`).sort()) },
    trialsOf: ({ id }) => keys.get(id) ?? [],
    obtain: async (key, instance) => {
      const work = await workIn(byTrial.get(key.id)?.value.model_patch ?? null, instance, executor);
      return { ...submitted(work.patches), ...work };
    },
  };
}

function checkNames({ value, where }: Located<Prediction>, instance: Instance | undefined): void {
  if (!instance) throw new InputError(`${where}: there is no instance "${value.instance_id}" among those given`);
  const repos = Object.keys(instance.manifest.repos);
  const stray =
    typeof value.model_patch === 'object' && Object.keys(value.model_patch ?? {}).find((name) => !repos.includes(name));
  if (stray) throw new InputError(`${where}: ${instance.id} has no repository "${stray}", only ${repos.join(', ')}`);
}
