import type { Command } from 'commander';
import { repeated } from '../options.ts';

export interface ImportFlags {
  out: string;
  id?: string[];
  clone?: string[];
  recipes?: string;
  image?: string;
  ownTests?: boolean;
  allowHostAccess?: boolean;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  lockstep import dataset.jsonl --out instances
  lockstep import test-00000-of-00001.parquet --id 'psf__requests-*' --out instances`;

export function register(program: Command): void {
  program
    .command('import')
    .description('make instances from a data set of Lockstep, SWE-bench or Multi-SWE-bench')
    .argument('<file...>', 'rows, as JSON, JSON Lines or Parquet')
    .requiredOption('--out <dir>', 'where to write the instances')
    .option('--id <id>', 'only rows with this id, which may be a glob (repeatable)', repeated)
    .option('--clone <clone>', 'use this clone of a repository: DIR or OWNER/REPO=DIR (repeatable)', repeated)
    .option('--recipes <file>', 'override what is inferred, for each repository')
    .option('--image <image>', "name this Docker image in place of each row's")
    .option('--own-tests', "grade by the tests that verify finds, and not by the row's lists")
    .option('--allow-host-access', 'accept instances whose paths, variables or Compose settings reach the host')
    .option('--json', 'print one JSON document')
    .addHelpText('after', EXAMPLES)
    .action(async (files: string[], flags: ImportFlags) =>
      (await import('../actions/import.ts')).importFiles(files, flags),
    );
}
