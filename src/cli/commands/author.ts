import type { Command } from 'commander';
import { DEFAULT_ROUNDS } from '../../api/agent-defaults.ts';
import { type AgentFlags, withAgentFlags } from '../agent-options.ts';
import { type ExecutionFlags, positiveNumber, wholeNumber, withExecutionFlags } from '../options.ts';

export interface AuthorFlags extends ExecutionFlags, AgentFlags {
  rounds: number;
  again?: boolean;
  label?: string;
  maxCost?: number;
}

const EXAMPLES = `
Examples:
  lockstep author my-instances --agent builtin --model anthropic/claude-sonnet-5 --max-cost 20
  lockstep author my-instances --agent outside --label my-agent --agent-command 'my-agent <"$LOCKSTEP_PROMPT"'`;

export function register(program: Command): void {
  const command = program
    .command('author')
    .description("have an agent write each instance's task, and check that it is fair")
    .argument('<path...>', 'instances, or folders that hold instances')
    .option('--rounds <n>', 'times that a draft may be sent back', wholeNumber, DEFAULT_ROUNDS)
    .option('--again', 'also write the tasks that are authored already')
    .option('--label <name>', "the author's name in the instance's metadata (default: the model, or the agent)")
    .option('--max-cost <usd>', 'spending on all the instances', positiveNumber);
  withExecutionFlags(withAgentFlags(command, { required: true }))
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: AuthorFlags) => (await import('../actions/author.ts')).author(paths, flags));
}
