import { z } from 'zod';
import type { AgentSpec } from './attempt/job.ts';
import { restorePatch } from './git/patch-text.ts';
import type { Evaluation } from './instance/evaluation.ts';
import type { PatchSet } from './instance/instance.ts';
import type { Trial } from './instance/trial.ts';
import type { Rule, Verification } from './instance/verification.ts';
import { mapLimited } from './jobs/batch.ts';
import { LocalExecutor } from './jobs/local-executor.ts';
import { agentPlan, isScripted } from './run/agent-plan.ts';
import { predictionPlan, readPredictions } from './run/prediction-plan.ts';
import { executeRun, type RunEvents } from './run/run.ts';
import { type Summary, summarize } from './run/summary.ts';
import { validate } from './store/input.ts';
import { loadInstance, loadInstances } from './store/instances.ts';
import { RunFolder } from './store/run-folder.ts';
import { verifyAndSave } from './verify/stored.ts';

export { InfrastructureError, InputError, LockstepError } from './instance/errors.ts';
export type { Failure, FailureMode } from './instance/failure.ts';
export type { Verdict } from './instance/verification.ts';
export type { Evaluation, Summary, Trial, Verification };

/** Each means what the flag of the same name does. */
export interface Options {
  sandbox?: 'auto' | 'docker' | 'local';
  concurrency?: number;
  fresh?: boolean;
  image?: string;
  secrets?: Record<string, string>;
  allowUnisolated?: boolean;
  allowHostAccess?: boolean;
  cacheDir?: string;
  /** Aborting cleans up, as Ctrl-C does. */
  signal?: AbortSignal;
  /** Told what the command would say on standard error, such as that an instance was skipped. */
  onNotice?: (text: string) => void;
}

export interface VerifyOptions extends Options {
  repeat?: number;
  rule?: Rule;
}

export interface GradeOptions extends Options {
  /** The run's folder. An unfinished run is resumed. */
  out: string;
  onTrial?: (trial: Trial) => void;
}

export interface RunOptions extends GradeOptions {
  agent: 'reference' | 'none' | { command: string };
  label?: string;
  attempts?: number;
}

export interface RunResult {
  summary: Summary;
  trials: Trial[];
}

const count = z.number().int().positive().optional();
const optionsSchema = z.object({
  sandbox: z.enum(['auto', 'docker', 'local']).optional(),
  rule: z.enum(['lockstep', 'crossswe']).optional(),
  agent: z.union([z.enum(['reference', 'none']), z.object({ command: z.string().min(1) })]).optional(),
  concurrency: count,
  repeat: count,
  attempts: count,
});

function executorFor(options: Options, scripted: boolean): LocalExecutor {
  validate(optionsSchema, options, 'options');
  return new LocalExecutor({ ...options, scripted });
}

function eventsOf({ onNotice, onTrial }: GradeOptions): RunEvents {
  return { onNotice, onTrialEnded: onTrial };
}

/** As `lockstep verify`. Each path is an instance, or a folder that holds instances. */
export async function verify(paths: string | string[], options: VerifyOptions = {}): Promise<Verification[]> {
  const executor = executorFor(options, true);
  const instances = await loadInstances([paths].flat(), options);
  return mapLimited(instances, executor.concurrency, (instance) => verifyAndSave(instance, executor, options));
}

/** As `lockstep run`, for the agents that use no model of ours. */
export async function run(paths: string | string[], options: RunOptions): Promise<RunResult> {
  const { agent: given, label, attempts } = options;
  const agent: AgentSpec = typeof given === 'string' ? { kind: given } : { kind: 'command', command: given.command };
  const executor = executorFor(options, isScripted(agent));
  const instances = await loadInstances([paths].flat(), options);
  const plan = agentPlan(instances, executor, { agent, label, attempts });
  const { summary, trials } = await executeRun(plan, executor, options.out, eventsOf(options));
  return { summary, trials };
}

/** As `lockstep grade`. */
export async function grade(
  predictionsFile: string,
  paths: string | string[],
  options: GradeOptions,
): Promise<RunResult> {
  const executor = executorFor(options, false);
  const instances = await loadInstances([paths].flat(), options);
  const plan = predictionPlan(await readPredictions(predictionsFile), instances, executor, options.onNotice);
  const { summary, trials } = await executeRun(plan, executor, options.out, eventsOf(options));
  return { summary, trials };
}

/** The outcome of every test of one instance, with these diffs by repository. Nothing is scored or stored. */
export async function evaluate(
  instanceDir: string,
  diffs: Record<string, string | Uint8Array>,
  options: Options = {},
): Promise<Evaluation> {
  const executor = executorFor(options, false);
  const patches: PatchSet = Object.fromEntries(
    Object.entries(diffs).map(([repo, diff]) => [repo, restorePatch(Buffer.from(diff))]),
  );
  return executor.evaluate({ instance: await loadInstance(instanceDir, options), patches, repeat: 1 });
}

/** The trials of a stored run, finished or not. */
export async function readRun(dir: string): Promise<RunResult> {
  const folder = new RunFolder(dir);
  const trials = await folder.readTrials(await folder.readRun());
  return { summary: summarize(trials), trials };
}
