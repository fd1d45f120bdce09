import type { Command } from 'commander';
import { share } from '../../options.ts';

export interface SftFlags {
  out: string;
  minScore?: number;
  minScoreHardest?: number;
  comparisons?: string;
  audited?: boolean;
  json?: boolean;
}

const SFT_EXAMPLES = `
Examples:
  lockstep export sft runs/sonnet runs/gpt --out train.jsonl
  lockstep export sft runs/sonnet --min-score 1 --min-score-hardest 1 --out resolved.jsonl`;

export function registerSft(command: Command): void {
  command
    .command('sft')
    .description('good trajectories as chat JSONL with tool calls, for fine-tuning')
    .argument('<run...>', "runs' folders")
    .requiredOption('--out <file>', 'the file to write')
    .option('--min-score <share>', 'the least score that is kept on the easiest task (default: 0.9)', share)
    .option('--min-score-hardest <share>', 'and on the hardest (default: 0.6)', share)
    .option('--comparisons <file>', 'fit the weights of difficulty to lines of {"harder": ID, "easier": ID}')
    .option('--audited', 'only trials on instances that have passed `lockstep audit`')
    .option('--json', 'print one JSON document')
    .addHelpText('after', SFT_EXAMPLES)
    .action(async (runs: string[], flags: SftFlags) => (await import('../../actions/export-sft.ts')).sft(runs, flags));
}
