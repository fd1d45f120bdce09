import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { type Evaluation, evaluationSchema } from '../instance/evaluation.ts';
import type { Instance, Patches } from '../instance/instance.ts';
import { type Run, runSchema } from '../instance/run.ts';
import { type Trajectory, trajectorySchema } from '../instance/trajectory.ts';
import { pendingTrial, type Trial, type TrialKey, trialSchema } from '../instance/trial.ts';
import { type Verification, verificationSchema } from '../instance/verification.ts';
import { readIfPresent, removeTree, writeAtomically, writeJson } from './files.ts';
import { parseJson, readJsonIfPresent, validate } from './input.ts';

/**
 * A run on disk:
 *
 *     run.json
 *     instances/<id>/  verification.json, task.md, audit.json, reference/<repo>.patch
 *     trials/<id>/     trial.json, evaluation.json, patches/<repo>.patch, agent.log, trajectory.json
 */
export class RunFolder {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = path.resolve(dir);
  }

  instanceFile(id: string, name: string): string {
    return path.join(this.dir, 'instances', id, name);
  }

  trialFile(id: string, name: string): string {
    return path.join(this.dir, 'trials', id, name);
  }

  findRun(): Promise<Run | undefined> {
    return readJsonIfPresent(path.join(this.dir, 'run.json'), runSchema);
  }

  async readRun(): Promise<Run> {
    const run = await this.findRun();
    if (!run) throw new InputError(`${this.dir} is not a run: it has no run.json`);
    return run;
  }

  writeRun(run: Run): Promise<void> {
    return writeJson(path.join(this.dir, 'run.json'), run);
  }

  async writeInstance(instance: Instance, verification: Verification, reference: Patches): Promise<void> {
    await writeAtomically(this.instanceFile(instance.id, 'task.md'), instance.task);
    await writePatches(this.instanceFile(instance.id, 'reference'), reference);
    const audit = await readIfPresent(path.join(instance.dir, 'audit.json'));
    if (audit) await writeAtomically(this.instanceFile(instance.id, 'audit.json'), audit);
    await writeJson(this.instanceFile(instance.id, 'verification.json'), verification);
  }

  readVerification(instanceId: string): Promise<Verification | undefined> {
    return readJsonIfPresent(this.instanceFile(instanceId, 'verification.json'), verificationSchema);
  }

  readReference(instanceId: string): Promise<Patches> {
    return readPatches(this.instanceFile(instanceId, 'reference'));
  }

  async readTrial(key: TrialKey): Promise<Trial> {
    return readStored(this.trialFile(key.id, 'trial.json'), trialSchema) ?? pendingTrial(key);
  }

  /** Every planned trial, in the plan's order. */
  async readTrials(run: Run): Promise<Trial[]> {
    return Promise.all(run.trials.map((key) => this.readTrial(key)));
  }

  /** Write it last: it is what makes a trial count as done. */
  writeTrial(trial: Trial): Promise<void> {
    return writeJson(this.trialFile(trial.id, 'trial.json'), trial);
  }

  async readTrajectory(trialId: string): Promise<Trajectory | undefined> {
    return readStored(this.trialFile(trialId, 'trajectory.json'), trajectorySchema);
  }

  async readLog(trialId: string): Promise<string | undefined> {
    return readSmall(this.trialFile(trialId, 'agent.log'));
  }

  async readEvaluation(trialId: string): Promise<Evaluation | undefined> {
    return readStored(this.trialFile(trialId, 'evaluation.json'), evaluationSchema);
  }

  writeEvaluation(trialId: string, evaluation: Evaluation): Promise<void> {
    return writeJson(this.trialFile(trialId, 'evaluation.json'), evaluation);
  }

  readPatches(trialId: string): Promise<Patches> {
    return readPatches(this.trialFile(trialId, 'patches'));
  }

  writePatches(trialId: string, patches: Patches): Promise<void> {
    return writePatches(this.trialFile(trialId, 'patches'), patches);
  }
}

/** Synchronous, since a run has tens of thousands of small files, and promises cost four times the reading. */
function readSmall(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

function readStored<T>(file: string, schema: z.ZodType<T>): T | undefined {
  const text = readSmall(file);
  return text === undefined ? undefined : validate(schema, parseJson(text.replace(/^\uFEFF/, ''), file), file);
}

/** The files `<repo>.patch` of a folder. */
export async function readPatches(dir: string): Promise<Patches> {
  const patches: Patches = {};
  for (const name of existsSync(dir) ? readdirSync(dir).sort() : []) {
    if (name.endsWith('.patch')) patches[name.slice(0, -'.patch'.length)] = readFileSync(path.join(dir, name));
  }
  return patches;
}

async function writePatches(dir: string, patches: Patches): Promise<void> {
  await removeTree(dir);
  for (const [repo, patch] of Object.entries(patches)) await writeAtomically(path.join(dir, `${repo}.patch`), patch);
}
