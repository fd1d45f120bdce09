import { type Command, Option } from 'commander';
import { InputError } from '../../instance/errors.ts';
import { type ReviewerFlags, withReviewerFlags } from '../agent-options.ts';
import { type ExecutionFlags, positiveInteger, share, wholeNumber, withExecutionFlags } from '../options.ts';

interface CheckFlags extends ExecutionFlags {
  model?: string;
  bank?: string;
  only?: 'clarity' | 'coverage' | 'solvable';
  mutations?: number;
  pieces?: number;
}

export interface AuditFlags extends CheckFlags, ReviewerFlags {
  runs?: string[];
}

export interface LabelFlags extends CheckFlags {
  instances?: string[];
  holdout?: number;
  batch?: number;
}

const EXAMPLES = `
Examples:
  lockstep audit my-instances
  lockstep audit my-instances --model openai/gpt-6.1-sol --bank bank.yaml
  lockstep audit my-instances --only solvable --runs runs/blind --agent builtin --model openai/gpt-6.1-sol
  lockstep audit learn labels.csv --instances my-instances --model openai/gpt-6.1-sol --bank bank.yaml
  lockstep audit score annotations.csv --instances swe-bench.jsonl --model openai/gpt-6.1-sol --bank bank.yaml`;

function withLabels(command: Command): Command {
  return command
    .argument('<labels>', 'CSV or JSON Lines: our labels, or the SWE-bench Verified annotations')
    .option('--instances <path...>', "instances, or files of SWE-bench rows (default: the labels' folder)")
    .option('--holdout <share>', 'the share of the labels kept back for scoring (default: 0.3)', share)
    .configureHelp({ showGlobalOptions: true })
    .hook('preAction', (own) => {
      const { runs, agent, only } = own.optsWithGlobals<AuditFlags>();
      if (runs || agent || only === 'solvable')
        throw new InputError('labels are of clarity and coverage, so --runs, --agent and --only solvable do not apply');
    });
}

export function register(program: Command): void {
  const command = program
    .command('audit')
    .description('check that a task is clear and solvable, and that its tests are adequate')
    .argument('<path...>', 'instances, folders that hold instances, or files of SWE-bench rows')
    .option(
      '--runs <run...>',
      'runs whose blind trials say whether each task is solvable; --agent reviews the failures',
    )
    .option('--bank <file>', "the judge's lessons (default: audit-bank.yaml, if it is there)")
    .addOption(new Option('--only <property>', 'audit one property').choices(['clarity', 'coverage', 'solvable']))
    .option('--mutations <n>', 'small mutations to try in each instance (default: 20)', wholeNumber)
    .option(
      '--pieces <n>',
      "the most pieces of each instance's reference to leave out (default: 200)",
      positiveInteger,
    );
  withReviewerFlags(withExecutionFlags(command), "also ask this model to judge; with --agent, it is that agent's model")
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: AuditFlags) => (await import('../actions/audit.ts')).audit(paths, flags));

  const actions = (): Promise<typeof import('../actions/audit-labels.ts')> => import('../actions/audit-labels.ts');
  withLabels(command.command('learn').description("grow the bank from the judge's misses on labelled instances"))
    .option('--batch <n>', 'instances between two distillations (default: 8)', positiveInteger)
    .action(async (labels: string, _, own: Command) => (await actions()).learnFrom(labels, own.optsWithGlobals()));
  withLabels(
    command.command('score').description('measure the checks, the fixed rubric and the bank against labels'),
  ).action(async (labels: string, _, own: Command) => (await actions()).scoreOn(labels, own.optsWithGlobals()));
}
