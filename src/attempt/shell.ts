import type { Readable } from 'node:stream';
import { InfrastructureError } from '../instance/errors.ts';
import { frameSplitter } from '../sandbox/frames.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { quote } from '../sandbox/shell-words.ts';
import { randomId } from '../store/files.ts';

const HELPER_SECONDS = 60;

export interface WindowSize {
  rows: number;
  columns: number;
}

export type Terminal = WindowSize & { type: string };

export interface ShellOptions {
  input: Readable;
  /** Gets both of the shell's streams. */
  output(chunk: Buffer): void;
  /** In place of an interactive shell. */
  command?: string | undefined;
  /** Given when the user is at a terminal. */
  terminal?: Terminal | undefined;
  env: Record<string, string>;
  /** Aborting hangs the shell up, as closing a terminal does. */
  signal: AbortSignal;
}

/** A shell in a session, joined to the user's streams. A session can have several. */
export class Shell {
  readonly #session: Session;
  readonly #id = randomId();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Gives its exit status. */
  async run(options: ShellOptions): Promise<number> {
    const { input, output, env, signal } = options;
    const token = randomId();
    // A channel starts with none of the instance's variables.
    await this.#session.exec(`export -p >${this.#file('variables')}`, { timeoutSeconds: HELPER_SECONDS, env });
    const channel = await this.#session.channel(
      `echo $$ >${this.#file('group')}; . ${this.#file('variables')}; cd "$WORKSPACE"
       { (${this.#script(options)}); printf '\\036%s%s\\n' ${token} $?; } 2>&1 | cat`,
    );
    try {
      return await new Promise<number>((resolve, reject) => {
        const lost = (): void => reject(new InfrastructureError('the sandbox ended before the shell did'));
        channel.on('data', frameSplitter(token, output, resolve));
        for (const event of ['end', 'close', 'error']) channel.on(event, lost);
        signal.throwIfAborted();
        signal.addEventListener('abort', () => reject(signal.reason));
        input.pipe(channel);
      });
    } finally {
      // `script` blocks SIGHUP. Its end closes the terminal, which hangs up what runs there.
      const hangUp = options.terminal ? 'KILL' : 'HUP';
      if (signal.aborted) await this.#helper(`kill -s ${hangUp} -- "-$(cat ${this.#file('group')})"`);
      input.unpipe(channel);
      channel.destroy();
    }
  }

  resize(size: WindowSize): void {
    void this.#helper(`${sizing(size)} <"$(cat ${this.#file('terminal')})"`);
  }

  #script({ command, terminal }: ShellOptions): string {
    const start = command === undefined ? 'exec "$(command -v bash || echo sh)"' : `exec sh -c ${quote(command)}`;
    if (!terminal) return start;
    const inside = `${sizing(terminal)}; tty >${this.#file('terminal')}; ${start}`;
    return `export TERM=${quote(terminal.type)}; SHELL=/bin/sh exec script -qec ${quote(inside)} /dev/null`;
  }

  /** If the session is gone, so is the need for it. */
  async #helper(script: string): Promise<void> {
    await this.#session.exec(script, { timeoutSeconds: HELPER_SECONDS }).catch(() => {});
  }

  #file(name: string): string {
    return quote(`${this.#session.scratch}/shell-${this.#id}.${name}`);
  }
}

/** Whether the image can give a shell a terminal. */
export async function canMakeTerminal(session: Session): Promise<boolean> {
  return (await session.exec('script -qec true /dev/null', { timeoutSeconds: HELPER_SECONDS })).exitCode === 0;
}

function sizing({ rows, columns }: WindowSize): string {
  return `stty rows ${rows} cols ${columns}`;
}
