import type { Command } from 'commander';
import { type ExecutionFlags, withExecutionFlags } from '../../options.ts';

export interface ExportFlags extends ExecutionFlags {
  out: string;
  audited?: boolean;
}

export interface HarborFlags extends ExportFlags {
  toolsImage?: string;
}

export function registerInstanceExports(parent: Command): void {
  const actions = () => import('../../actions/export-instances.ts');
  const add = (name: string, description: string, out: string, example: string): Command =>
    withExecutionFlags(
      parent
        .command(name)
        .description(description)
        .argument('<path...>', 'instances, folders that hold instances, packs, lockstep:core or lockstep:full')
        .requiredOption('--out <path>', out)
        .option('--audited', 'only instances that have passed `audit`'),
    ).addHelpText('after', `\nExample:\n  lockstep export ${name} my-instances --out ${example}`);

  add('harbor', 'write verified instances as Harbor tasks', 'the folder for the tasks', 'tasks')
    .option(
      '--tools-image <image>',
      "where the grader gets Node and git (default: the instance's image if it has both, or node:22-bookworm)",
    )
    .action(async (paths: string[], flags: HarborFlags) => (await actions()).harbor(paths, flags));
  add('jsonl', 'write verified instances as one data set', 'the file to write', 'dataset.jsonl').action(
    async (paths: string[], flags: ExportFlags) => (await actions()).jsonl(paths, flags),
  );
}
