import { exportSft } from '../../exchange/sft/export.ts';
import { DEFAULT_THRESHOLDS } from '../../exchange/sft/filter.ts';
import { InputError } from '../../instance/errors.ts';
import type { SftFlags } from '../commands/export/sft.ts';
import { note, print, printJson } from '../terminal.ts';

export async function sft(runs: string[], flags: SftFlags): Promise<void> {
  const { out, comparisons, audited, minScore: easiest = DEFAULT_THRESHOLDS.easiest } = flags;
  const hardest = flags.minScoreHardest ?? Math.min(easiest, DEFAULT_THRESHOLDS.hardest);
  if (hardest > easiest) throw new InputError(`--min-score-hardest may not be above --min-score, which is ${easiest}`);
  const result = await exportSft(runs, { out, comparisons, audited, onSkip: note, thresholds: { easiest, hardest } });
  const { belowThreshold, noTrajectory, unscored, notAudited } = result.dropped;
  const left = `Left out: ${belowThreshold} below their threshold, ${noTrajectory} with no trajectory, ${unscored} not scored${audited ? `, ${notAudited} without a passed audit` : ''}.`;
  // A trainer cannot load an empty file, and an earlier export is worth more than one.
  if (result.kept === 0) throw new InputError(`no trajectory is kept, so ${out} was not written. ${left}`);
  if (flags.json) return printJson(result);
  const weights = Object.entries(result.weights).map(([signal, weight]) => `${signal} ${weight.toFixed(2)}`);
  print(`Conversations in ${out}: ${result.kept}. ${left}\nWeights of difficulty: ${weights.join(', ')}.`);
}
