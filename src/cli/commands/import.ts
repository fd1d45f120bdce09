import { type Command, Option } from 'commander';
import { listed, repeated, type SharedFlags } from '../options.ts';

export interface ImportFlags extends Pick<SharedFlags, 'sandbox'> {
  out: string;
  id?: string[];
  clone?: string[];
  recipes?: string;
  image?: string;
  ownTests?: boolean;
  allowUnisolated?: boolean;
  allowHostAccess?: boolean;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  lockstep import dataset.jsonl --out instances
  lockstep import test-00000-of-00001.parquet --id 'psf__requests-*' --out instances
  lockstep import RepoZero --id 'repozero-py2js-base58-*' --out instances`;

export function register(program: Command): void {
  program
    .command('import')
    .description('make instances from a data set of Lockstep, or from another benchmark')
    .argument('<file...>', 'rows, as JSON, JSON Lines or Parquet; or a checkout of NL2Repo-Bench or RepoZero')
    .requiredOption('--out <dir>', 'where to write the instances')
    .option('--id <id>', 'only rows with this id, which may be a glob (repeatable)', listed)
    .option('--clone <clone>', 'use this clone of a repository: DIR or OWNER/REPO=DIR (repeatable)', repeated)
    .option('--recipes <file>', 'override what is inferred, for each repository')
    .option('--image <image>', "name this Docker image in place of each row's")
    .option('--own-tests', "grade by the tests that verify finds, and not by the row's lists")
    .addOption(
      new Option('--sandbox <kind>', "where RepoZero's programs run")
        .choices(['auto', 'docker', 'local'])
        .default('auto'),
    )
    .option('--allow-unisolated', 'run them on the bare host when there is no Docker and no bubblewrap')
    .option('--allow-host-access', 'accept instances whose paths, variables or Compose settings reach the host')
    .option('--json', 'print one JSON document')
    .addHelpText('after', EXAMPLES)
    .action(async (files: string[], flags: ImportFlags) =>
      (await import('../actions/import.ts')).importFiles(files, flags),
    );
}
