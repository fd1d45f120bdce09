import { type Command, Option } from 'commander';
import type { PrintOptions } from '../actions/report.ts';
import { note } from '../terminal.ts';

interface Flags extends Omit<PrintOptions, 'compare'> {
  json?: boolean;
  compare?: string[] | true;
}

const EXAMPLES = `
Examples:
  lockstep report runs/a runs/b --html report.html
  lockstep report runs/a --format csv > figures.csv
  lockstep report runs/a runs/b --compare
  lockstep report runs/all --compare old-agent new-agent`;

export function register(program: Command): void {
  program
    .command('report')
    .description('tables and a page, for one run or many')
    .argument('[runs...]', 'folders written by run or grade')
    .addOption(
      new Option('--format <format>', 'how to print').choices(['table', 'markdown', 'csv', 'json']).default('table'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .option('--html <file>', 'also write one offline page')
    .option('--compare [names...]', 'paired differences between agents or runs, the baseline first')
    .option('--trials', 'list every trial in place of the figures')
    .option('--by-run', "keep an agent's trials from different runs apart")
    .option('--fold-missed', 'count missed-repository as incomplete-implementation, as CrossSWE does')
    .addHelpText('after', EXAMPLES)
    .action(async (runs: string[], { json, compare, format, ...flags }: Flags) => {
      const { printReport } = await import('../actions/report.ts');
      const page = await printReport(runs, {
        ...flags,
        format: json ? 'json' : format,
        compare: compare === true ? [] : compare,
      });
      if (page) note(`Wrote ${page}`);
    });
}
