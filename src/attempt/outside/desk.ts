import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import PQueue from 'p-queue';
import type { TrajectoryStep } from '../../instance/trajectory.ts';
import { CappedLog } from '../../sandbox/capped-log.ts';
import type { Session } from '../../sandbox/sandbox.ts';
import { quote } from '../../sandbox/shell-words.ts';
import { canMakeTerminal, Shell, type Terminal } from '../shell.ts';
import { shellEventSchema } from './protocol.ts';
import type { Caller } from './server.ts';

const COMMAND_OUTPUT_BYTES = 16 * 1024;
const SHELL_OUTPUT_BYTES = 256 * 1024;
/** The turn's clock ends a command. This is only what a timer can hold. */
const NO_TIMEOUT_SECONDS = 2_000_000;

export type Step = Omit<TrajectoryStep, 'step_id'>;

export interface DeskOptions {
  session: Session;
  env: Record<string, string>;
  /** Aborted when the turn is over. */
  over: AbortSignal;
  onStep(step: Step): void;
}

/** Runs an outside agent's commands and shells in its session, and makes a step of each. */
export class Desk {
  readonly #options: DeskOptions;
  readonly #commands = new PQueue({ concurrency: 1 });
  #calls = 0;

  constructor(options: DeskOptions) {
    this.#options = options;
  }

  /** Whether it has run anything. */
  get used(): boolean {
    return this.#calls > 0;
  }

  /** Gives null for a command that was stopped. Commands run one at a time, in the order in which they came. */
  exec(command: Buffer, seconds: number | undefined, caller: Caller): Promise<number | null> {
    const { session, env, over } = this.#options;
    const timeoutSeconds = Math.min(seconds ?? Infinity, NO_TIMEOUT_SECONDS);
    return this.#commands.add(async () => {
      const stop = AbortSignal.any([over, caller.gone]);
      if (stop.aborted) return null;
      const [timestamp, log] = [new Date().toISOString(), new CappedLog(COMMAND_OUTPUT_BYTES)];
      // In a file, since an argument holds only 128 kB and commands write whole files.
      await session.write(session.scratch, [{ path: 'step.sh', content: command }]);
      const script = `exec "$(command -v bash || echo sh)" ${quote(`${session.scratch}/step.sh`)}`;
      const { exitCode } = await session.exec(script, {
        timeoutSeconds,
        env: { PAGER: 'cat', GIT_PAGER: 'cat', ...env },
        keepBackground: true,
        stop,
        onOutput(chunk) {
          log.add(chunk);
          caller.output(chunk);
        },
      });
      this.#record(timestamp, 'bash', { command: command.toString() }, log.toString(), exitCode);
      return exitCode;
    });
  }

  /** Gives null for a shell that was cut off. Any number can be open, beside commands. */
  async shell(wanted: Terminal | undefined, caller: Caller): Promise<number | null> {
    const { session, env, over } = this.#options;
    const timestamp = new Date().toISOString();
    const terminal = wanted && (await canMakeTerminal(session)) ? wanted : undefined;
    const [typed, shown] = [new CappedLog(SHELL_OUTPUT_BYTES), new CappedLog(SHELL_OUTPUT_BYTES)];
    const [shell, input] = [new Shell(session), new PassThrough()];
    const output = (chunk: Buffer): void => {
      shown.add(chunk);
      caller.output(chunk);
    };
    const signal = AbortSignal.any([over, caller.gone]);
    const listen = async (): Promise<void> => {
      for await (const message of caller.messages) {
        const event = shellEventSchema.safeParse(message).data;
        if (!event || input.writableEnded) continue;
        if ('resize' in event) shell.resize(event.resize);
        else if (event.input === null) input.end();
        else {
          const chunk = Buffer.from(event.input, 'base64');
          typed.add(chunk);
          input.write(chunk);
        }
      }
    };
    caller.beginShell(terminal !== undefined);
    void listen();
    const exitCode = await shell.run({ input, output, terminal, env, signal }).catch(() => null);
    // A terminal echoes the commands as they were run, where the keys that were pressed would say little.
    const transcript = stripVTControlCharacters(shown.toString()).replace(/\r+\n/g, '\n');
    this.#record(timestamp, 'shell', terminal ? {} : { command: typed.toString() }, transcript, exitCode);
    return exitCode;
  }

  #record(timestamp: string, tool: string, args: Record<string, string>, text: string, exitCode: number | null): void {
    const id = `call-${++this.#calls}`;
    const content = `${text.trimEnd()}\n${endingLine(exitCode)}`.trimStart();
    this.#options.onStep({
      timestamp,
      source: 'agent',
      message: '',
      tool_calls: [{ tool_call_id: id, function_name: tool, arguments: args }],
      observation: { results: [{ source_call_id: id, content }] },
    });
  }
}

function endingLine(exitCode: number | null): string {
  return exitCode === null ? '[Stopped]' : `[Exit status ${exitCode}]`;
}
