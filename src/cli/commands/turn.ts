import { type Command, Option } from 'commander';

export interface TurnFlags {
  turn?: string;
}

const EXAMPLES = `
Examples:
  lockstep run my-instances --agent outside --out runs/me     and then, in another terminal:
  lockstep turn list
  export LOCKSTEP_TURN=ID
  lockstep turn prompt
  lockstep turn exec 'cd wire && npm test'
  lockstep turn submit`;

const actions = (): Promise<typeof import('../actions/turn.ts')> => import('../actions/turn.ts');

export function turnOption(): Option {
  return new Option('--turn <id>', 'the turn, as "lockstep turn list" names it').env('LOCKSTEP_TURN');
}

export function register(program: Command): void {
  const turn = program
    .command('turn')
    .description('work in a turn that "--agent outside" has opened')
    .addHelpText('after', EXAMPLES);
  const inTurn = (name: string, description: string): Command =>
    turn.command(name).description(description).addOption(turnOption());
  turn
    .command('list')
    .description('list the open turns')
    .option('--json', 'print one JSON document')
    .action(async (flags: { json?: boolean }) => (await actions()).list(flags));
  inTurn('prompt', 'print what the agent is told').action(async (flags: TurnFlags) => (await actions()).prompt(flags));
  inTurn('exec', 'run a command in $WORKSPACE, and pass on its output and exit status')
    .argument('<shell>', 'the command, as one argument; with -, it is read from standard input')
    .action(async (command: string, flags: TurnFlags) => (await actions()).exec(command, flags));
  inTurn('shell', 'open a shell in $WORKSPACE').action(async (flags: TurnFlags) => (await actions()).shell(flags));
  inTurn('submit', 'hand the work in').action(async (flags: TurnFlags) => (await actions()).submit(flags));
}
