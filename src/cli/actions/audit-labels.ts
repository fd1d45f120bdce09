import * as job from '../../api/audit-labels.ts';
import { EXIT } from '../../instance/errors.ts';
import type { LabelFlags } from '../commands/audit.ts';
import { optionsOf } from '../execution.ts';
import { formatLearning, formatScores } from '../print/audit.ts';
import { print, printJson } from '../terminal.ts';

export async function learnFrom(file: string, flags: LabelFlags): Promise<void> {
  const { learning, heldOut, missing, bankFile } = await job.learnFrom(file, await optionsOf(flags));
  if (flags.json) printJson({ format: 1, heldOut, missing, ...learning });
  else print(formatLearning(learning, heldOut, bankFile));
  if (learning.unjudged.length > 0) process.exitCode = EXIT.infrastructure;
}

export async function scoreOn(file: string, flags: LabelFlags): Promise<void> {
  const { scores, ...facts } = await job.scoreOn(file, await optionsOf(flags));
  if (flags.json) printJson({ format: 1, ...facts, ...scores });
  else print(formatScores(scores, facts));
  if (scores.results.some(({ method, unjudged }) => method !== 'checks' && unjudged > 0))
    process.exitCode = EXIT.infrastructure;
}
