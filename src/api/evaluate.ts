import { restorePatch } from '../git/patch-text.ts';
import type { Evaluation } from '../instance/evaluation.ts';
import type { PatchSet } from '../instance/instance.ts';
import { loadInstance } from '../store/instances.ts';
import { localExecutorFor } from './execution.ts';
import type { Options } from './options.ts';

export async function evaluate(
  dir: string,
  diffs: Record<string, string | Uint8Array>,
  options: Options,
): Promise<Evaluation> {
  const patches: PatchSet = Object.fromEntries(
    Object.entries(diffs).map(([repo, diff]) => [repo, restorePatch(Buffer.from(diff))]),
  );
  return localExecutorFor(options).evaluate({ instance: await loadInstance(dir, options), patches, repeat: 1 });
}
