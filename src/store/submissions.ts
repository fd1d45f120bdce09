import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { FAILURE_MODES } from '../instance/failure.ts';
import type { Patches } from '../instance/instance.ts';
import { unlessMissing } from './files.ts';
import { readPatches } from './run-folder.ts';
import { readYaml } from './yaml.ts';

export const submissionLabelSchema = z.strictObject({
  format: z.literal(1),
  mode: z.enum(FAILURE_MODES),
  blame: z.array(z.string()).min(1),
  why: z.string().min(1),
});

/** A wrong answer that comes with an instance, and the failure that it was written to show. */
export interface Submission {
  name: string;
  label: z.output<typeof submissionLabelSchema>;
  patches: Patches;
}

export async function readSubmissions(instanceDir: string): Promise<Submission[]> {
  const root = path.join(instanceDir, 'submissions');
  const names = (await unlessMissing(readdir(root))) ?? [];
  return Promise.all(
    names.sort().map(async (name) => ({
      name,
      label: await readYaml(path.join(root, name, 'label.yaml'), submissionLabelSchema),
      patches: await readPatches(path.join(root, name)),
    })),
  );
}
