import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { classify } from '../src/classify/classify.ts';
import { FAILURE_MODES, type Failure } from '../src/instance/failure.ts';
import type { Instance, Patches } from '../src/instance/instance.ts';
import { isKept } from '../src/instance/verification.ts';
import { mapLimited } from '../src/jobs/batch.ts';
import type { Executor } from '../src/jobs/executor.ts';
import { scoreOf } from '../src/run/score.ts';
import { unlessMissing } from '../src/store/files.ts';
import { readYaml } from '../src/store/yaml.ts';
import { verifyInstance } from '../src/verify/verify.ts';

const labelSchema = z.object({ mode: z.enum(FAILURE_MODES), blame: z.array(z.string()) });

export interface Graded {
  instance: string;
  name: string;
  label: z.output<typeof labelSchema>;
  /** Undefined if it was resolved. */
  failure?: Failure;
}

export function isRight({ label, failure }: Graded): boolean {
  return failure?.mode === label.mode && String(failure.blame) === String(label.blame);
}

async function patchesIn(dir: string): Promise<Patches> {
  const patches: Patches = {};
  for (const file of await readdir(dir)) {
    if (file.endsWith('.patch')) patches[path.basename(file, '.patch')] = await readFile(path.join(dir, file));
  }
  return patches;
}

/** Grades and classifies each `submissions/<name>/` of an instance. The label is no part of what is classified. */
export async function classifySubmissions(instance: Instance, executor: Executor): Promise<Graded[]> {
  const root = path.join(instance.dir, 'submissions');
  const names = (await unlessMissing(readdir(root))) ?? [];
  if (names.length === 0) return [];
  const verification = await verifyInstance(instance, executor, { repeat: 1 });
  if (!isKept(verification.verdict))
    throw new Error(`${instance.id} is ${verification.verdict}: ${verification.reason}`);
  return mapLimited(names.sort(), executor.concurrency, async (name) => {
    const patches = await patchesIn(path.join(root, name));
    const evaluation = await executor.evaluate({ instance, patches, repeat: 1 });
    const resolved = scoreOf(verification, evaluation).status === 'resolved';
    const failure = resolved ? undefined : await classify({ instance, verification, patches, evaluation, executor });
    return {
      instance: instance.id,
      name,
      label: await readYaml(path.join(root, name, 'label.yaml'), labelSchema),
      failure,
    };
  });
}
