import type { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { ask, listTurns } from '../../attempt/outside/client.ts';
import { send, wholePrompt } from '../../attempt/outside/protocol.ts';
import { InputError } from '../../instance/errors.ts';
import type { TurnFlags } from '../commands/turn.ts';
import { NO_TERMINAL, takeKeyboard, userTerminal } from '../keyboard.ts';
import { note, print, printJson, table } from '../terminal.ts';

/** As a shell reports a command that SIGKILL ended, and one whose reader has left. */
const [KILLED, BROKEN_PIPE] = [137, 141];

export function turnOf({ turn }: TurnFlags): string {
  if (!turn?.trim())
    throw new InputError('name a turn with --turn ID or $LOCKSTEP_TURN. `lockstep turn list` shows the open ones.');
  return turn.trim();
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  const { turns, elsewhere } = await listTurns();
  const rows = turns.map(({ id, instance, repo, state, secondsLeft, trial }) => [
    id,
    repo ? `${instance} (${repo})` : instance,
    state,
    `${secondsLeft} s left`,
    trial ?? '',
  ]);
  if (json) printJson({ turns });
  else if (turns.length > 0) print(table(rows));
  else note('No turn is open.');
  if (elsewhere > 0) note(`Not listed: ${elsewhere} that a process with another LOCKSTEP_CACHE has open.`);
}

export async function prompt(flags: TurnFlags): Promise<void> {
  print(wholePrompt(await ask(turnOf(flags), { do: 'prompt' })).trimEnd());
}

export async function exec(given: string, flags: TurnFlags): Promise<void> {
  const id = turnOf(flags);
  const command = (given === '-' ? await buffer(process.stdin) : Buffer.from(given)).toString('base64');
  const { exitCode } = await ask(id, { do: 'exec', command }, { onOutput });
  process.exitCode = exitCode ?? KILLED;
}

export async function shell(flags: TurnFlags): Promise<void> {
  const terminal = userTerminal();
  let release = (): void => {};
  const onShell = (socket: Socket, hasTerminal: boolean): void => {
    if (terminal) note('The task is in $LOCKSTEP_TASK. Leave with `exit`: the turn stays open until you submit it.');
    if (terminal && !hasTerminal) note(NO_TERMINAL);
    release = takeKeyboard(hasTerminal, (resize) => send(socket, { resize }));
    process.stdin
      .on('data', (chunk: Buffer) => send(socket, { input: chunk.toString('base64') }))
      .on('end', () => send(socket, { input: null }));
  };
  try {
    const { exitCode } = await ask(turnOf(flags), { do: 'shell', terminal }, { onOutput, onShell });
    process.exitCode = exitCode ?? KILLED;
  } finally {
    release();
  }
}

export async function submit(flags: TurnFlags): Promise<void> {
  const id = turnOf(flags);
  await ask(id, { do: 'submit' });
  note(`The turn ${id} is handed in.`);
}

/** Byte for byte, so that a file can be copied out. Leaving stops the command, as a broken pipe would. */
function onOutput(chunk: Buffer): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(chunk, (error) => (error ? process.exit(BROKEN_PIPE) : resolve()));
  });
}
