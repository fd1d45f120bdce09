import { type Command, Option } from 'commander';
import type { SpecOptions } from '../../api/options.ts';
import { PORTS } from '../../languages/ports.ts';
import { type ExecutionFlags, positiveInteger, positiveNumber, repeated, withExecutionFlags } from '../options.ts';

export interface DeriveFlags extends ExecutionFlags {
  out: string;
  repeat?: number;
  recipes?: string;
  model?: string;
  maxCost?: number;
  prices?: string;
  waive?: SpecOptions['waive'];
}

export interface SpecFlags extends DeriveFlags {
  with?: string[];
  host?: string;
  document?: string;
  rounds?: number;
}

export interface PortFlags extends DeriveFlags {
  to: string;
  drivers?: string;
  samples?: number;
  judge?: string[];
  runs?: number;
}

const REPO = 'a clone, a folder, a URL or OWNER/REPO; add #REVISION for another commit than the latest';

const SPEC_EXAMPLES = `
Examples:
  lockstep derive spec ../wire ../cookies#v1.2.0 --out instances
  lockstep derive spec acme/wire --model anthropic/claude-sonnet-5 --out instances
  lockstep derive spec ../wire --with ../gateway --out instances`;

const PORT_EXAMPLES = `
Examples:
  lockstep derive port ../slugs --to javascript --drivers my-drivers --out instances
  lockstep derive port ../checksums --to rust --model openai/gpt-6.1-sol --samples 5 --out instances`;

function withDeriveFlags(command: Command): Command {
  command
    .requiredOption('--out <dir>', 'where to write the instances')
    .option('--repeat <n>', 'runs of each cell when an instance is verified (default: 3)', positiveInteger)
    .option('--waive <check>', 'only note a failure of this check: size, tests or copies (repeatable)', repeated)
    .option(
      '--max-cost <usd>',
      'spending on models; what was answered is kept, so run it again to go on',
      positiveNumber,
    )
    .option('--prices <file>', 'prices of models, in YAML')
    .option('--recipes <file>', 'override how a repository is installed and tested');
  return withExecutionFlags(command);
}

export function register(program: Command): void {
  const derive = program.command('derive').description('make tasks in which a whole repository is written');
  const spec = derive
    .command('spec')
    .description('a library is to be written from a document, and is graded by its own tests')
    .argument('<repo...>', REPO)
    .option('--with <repo>', 'a sibling that stays, and that the library must fit (repeatable)', repeated)
    .addOption(new Option('--document <file>', 'check and use this document of your own').conflicts('model'))
    .option('--host <url>', 'the GitHub Enterprise Server to ask for stars')
    .option('--model <model>', 'write the API guide, part by part, with a critic')
    .option('--rounds <n>', 'with --model: repairs of each part, at most (default: 3)', positiveInteger);
  withDeriveFlags(spec)
    .addHelpText('after', SPEC_EXAMPLES)
    .action(async (repos: string[], flags: SpecFlags) => (await import('../actions/derive.ts')).spec(repos, flags));

  const pairs = [...PORTS].map(([to, from]) => `${to} from ${from.join(' or ')}`);
  const port = derive
    .command('port')
    .description("a library's behaviour is to be rewritten in another language, and is graded by its output")
    .argument('<repo>', REPO)
    .addOption(new Option('--to <language>', pairs.join(', ')).choices([...PORTS.keys()]).makeOptionMandatory())
    .option('--drivers <dir>', 'programs that call the library, each NAME.py, .c or .cpp with its inputs in NAME.jsonl')
    .addOption(new Option('--model <model>', 'write the drivers and their inputs').conflicts('drivers'))
    .option('--samples <n>', 'with --model: how many drivers to ask for (default: 3)', positiveInteger)
    .option('--judge <model>', 'a model that votes on difficulty (repeatable)', repeated)
    .option('--runs <n>', 'runs of each case on the original (default: 20)', positiveInteger);
  withDeriveFlags(port)
    .addHelpText('after', PORT_EXAMPLES)
    .action(async (repo: string, flags: PortFlags) => (await import('../actions/derive.ts')).port(repo, flags));
}
