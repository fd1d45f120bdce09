import { mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { InputError } from '../instance/errors.ts';
import type { Trial } from '../instance/trial.ts';
import { isKept, type Verification } from '../instance/verification.ts';
import { mapLimited } from '../jobs/batch.ts';
import { copyDemoInstances, demoPlan } from '../run/demo.ts';
import { executeRun, type RunResult } from '../run/run.ts';
import { unlessMissing } from '../store/files.ts';
import { verifyAndSave } from '../verify/stored.ts';
import { localExecutorFor } from './execution.ts';
import type { Options } from './options.ts';

interface DemoOptions extends Options {
  all?: boolean;
  out?: string;
  onStage(stage: 'verify' | 'run'): void;
  onVerified(verification: Verification): void;
  onTrial(trial: Trial): void;
}

interface Demo extends Omit<Awaited<ReturnType<typeof copyDemoInstances>>, 'instances'> {
  out: string;
  verifications: Verification[];
  run: RunResult;
}

/** Verifies copies of the bundled instances, and grades their scripted submissions. */
export async function demo(options: DemoOptions): Promise<Demo> {
  const out = await outputFolder(options.out);
  const { instances, ...leftOut } = await copyDemoInstances(path.join(out, 'instances'), options.all ?? false);
  // Only our own instances and patches run here, so no isolation is needed, and no image need be pulled.
  const sandbox = options.sandbox === 'docker' ? 'docker' : 'local';
  const executor = localExecutorFor({ ...options, sandbox, allowUnisolated: true });

  options.onStage('verify');
  const verifications = await mapLimited(instances, 2, async (instance) => {
    const onProgress = (done: number, total: number): void =>
      options.onProgress?.(`${instance.id}: ${done}/${total} evaluations`);
    const verification = await verifyAndSave(instance, executor, { onProgress });
    options.onVerified(verification);
    return verification;
  });
  const kept = instances.filter((_, index) => verifications[index] && isKept(verifications[index].verdict));

  options.onStage('run');
  const events = { onTrialEnded: options.onTrial };
  const run = await executeRun(demoPlan(kept, executor), executor, path.join(out, 'demo'), events);
  return { out, verifications, run, ...leftOut };
}

async function outputFolder(given: string | undefined): Promise<string> {
  if (given === undefined) return mkdtemp(path.join(tmpdir(), 'lockstep-demo-'));
  if ((await unlessMissing(readdir(given)))?.length) throw new InputError(`${given} is not empty. Name a new folder.`);
  return path.resolve(given);
}
