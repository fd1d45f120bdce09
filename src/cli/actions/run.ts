import * as job from '../../api/run.ts';
import { agentOptionsOf } from '../agent-options.ts';
import type { RunFlags } from '../commands/run.ts';
import { optionsOf } from '../execution.ts';
import { finishRun, noteTrial } from '../print/run.ts';

export async function run(paths: string[], flags: RunFlags): Promise<void> {
  const { env: _, ...options } = await optionsOf(flags);
  finishRun(await job.run(paths, { ...options, ...agentOptionsOf(flags), onTrial: noteTrial }), flags.json);
}
