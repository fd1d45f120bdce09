import { type Command, Option } from 'commander';
import { type AgentFlags, withAgentFlags } from '../agent-options.ts';
import {
  type ExecutionFlags,
  listed,
  positiveInteger,
  positiveNumber,
  withClusterFlags,
  withExecutionFlags,
} from '../options.ts';

export interface RunFlags extends ExecutionFlags, AgentFlags {
  label?: string;
  attempts: number;
  mode: 'joint' | 'single-side';
  maxCost?: number;
  id?: string[];
  category?: string[];
  language?: string[];
  audited?: boolean;
  revealTests?: boolean;
  out: string;
}

const EXAMPLES = `
Examples:
  lockstep run my-instances --agent builtin --model anthropic/claude-sonnet-5 --max-cost 20 --out runs/sonnet
  lockstep run my-instances --agent codex --model openai/gpt-6.1-sol --attempts 3 --out runs/codex
  lockstep run my-instances --agent command --agent-command 'my-agent <"$LOCKSTEP_TASK"' --out runs/mine`;

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('run an agent on instances, and grade what it leaves')
    .argument('<path...>', 'instances, folders that hold instances, packs, lockstep:core or lockstep:full')
    .requiredOption('--out <run>', "the run's folder; an unfinished one is resumed");
  withAgentFlags(command, { required: true })
    .option('--max-cost <usd>', 'spending in the whole run; trials that it stops stay pending', positiveNumber)
    .option('--label <name>', "the agent's name in results")
    .option('--attempts <k>', 'trials for each instance', positiveInteger, 1)
    .addOption(
      new Option('--mode <mode>', 'single-side: a trial for each changed repository, with the others done')
        .choices(['joint', 'single-side'])
        .default('joint'),
    )
    .option('--reveal-tests', 'let the agent see the hidden tests, as an ablation')
    .option('--id <glob>', 'only instances with this id (repeatable)', listed)
    .option('--category <name>', 'only instances of this category (repeatable)', listed)
    .option('--language <name>', 'only instances that change a repository in this language (repeatable)', listed)
    .option('--audited', 'only instances that have passed "lockstep audit"');
  withClusterFlags(withExecutionFlags(command))
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: RunFlags) => (await import('../actions/run.ts')).run(paths, flags));
}
