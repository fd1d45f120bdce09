import { readFile } from 'node:fs/promises';
import { lastLines } from '../../common/text.ts';
import { InfrastructureError, InputError } from '../../instance/errors.ts';
import type { StopReason } from '../../instance/trial.ts';
import { CappedLog } from '../../sandbox/capped-log.ts';
import { secondsSince, within } from '../../sandbox/deadline.ts';
import type { Session } from '../../sandbox/sandbox.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { removeTree } from '../../store/files.ts';
import { packagePath } from '../../store/package.ts';
import { withoutSecrets } from '../access.ts';
import { makeTurnFolder, socketOf } from './address.ts';
import { Desk, type Step } from './desk.ts';
import { type HostCommand, startHostCommand } from './host-command.ts';
import { type OpenTurn, type Request, type Results, wholePrompt } from './protocol.ts';
import { type Caller, serve } from './server.ts';

/** For a host command that has handed its turn in itself, to say its last words. */
const LAST_WORDS_SECONDS = 60;

/** Any work for an agent in a session. Nothing here knows what the work is, or how it will be judged. */
export interface Offer {
  names: Pick<OpenTurn, 'id' | 'instance' | 'repo' | 'trial'>;
  session: Session;
  prompt: string;
  /** For its commands. */
  env: Record<string, string>;
  seconds: number;
  /** Runs on the host. Without one, the turn waits to be taken. */
  command: string | undefined;
  /** Aborted when the time is up, or the whole job is given up. */
  stop: AbortSignal;
  onOpen(turn: OpenTurn): void;
  onTaken(): void;
  /** No more commands will run. */
  onOver(): void;
  onStep(step: Step): void;
  onLog(chunk: Buffer): void;
}

type Ending = 'submitted' | 'stopped' | 'lost' | { exited: number | null } | { failed: unknown };

/** Offers a session to an agent outside it, until the turn is handed in. */
export class OutsideTurn {
  readonly #offer: Offer;
  readonly #over = new AbortController();
  readonly #desk: Desk;
  readonly #ended: Promise<Ending>;
  readonly #said = new CappedLog(4096);
  #settle: (ending: Ending) => void = () => {};
  #ending: Ending | undefined;
  #takenAt: number | undefined;

  constructor(offer: Offer) {
    this.#offer = offer;
    this.#desk = new Desk({ ...offer, over: this.#over.signal });
    this.#ended = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  async run(): Promise<StopReason> {
    const { names, stop, onOpen } = this.#offer;
    const dir = await makeTurnFolder(names.id);
    const stopped = (): void => this.#end('stopped');
    let close: (() => Promise<void>) | undefined;
    let host: HostCommand | undefined;
    try {
      stop.addEventListener('abort', stopped);
      stop.throwIfAborted();
      close = await serve(await socketOf(names.id), (request, caller) => this.#answer(request, caller));
      host = await this.#startHost(dir);
      onOpen(this.#describe());
      const ending = await this.#ended;
      if (host && ending === 'submitted') await within(LAST_WORDS_SECONDS, host.exited, stop);
    } finally {
      stop.removeEventListener('abort', stopped);
      stopped();
      await Promise.all([close?.(), host?.end()]);
      await removeTree(dir);
    }
    return this.#reasonFor(await this.#ended);
  }

  async #startHost(dir: string): Promise<HostCommand | undefined> {
    const { command, names, onLog } = this.#offer;
    if (command === undefined) return undefined;
    const prompt = wholePrompt(await this.#prompt());
    this.#take();
    const host = await startHostCommand(command, { id: names.id, dir, prompt }, (chunk) => {
      this.#said.add(chunk);
      onLog(chunk);
    });
    void host.exited.then((exited) => this.#end({ exited }));
    return host;
  }

  async #answer(request: Request, caller: Caller): Promise<Results[keyof Results]> {
    this.#checkOpen();
    if (request.do === 'describe') return { turn: this.#describe(), cache: defaultCacheDir() };
    this.#take();
    if (request.do === 'exec')
      return this.#inSession(this.#desk.exec(Buffer.from(request.command, 'base64'), request.timeoutSeconds, caller));
    if (request.do === 'shell') return this.#inSession(this.#desk.shell(request.terminal, caller));
    if (request.do === 'prompt') return this.#prompt();
    this.#end('submitted');
    return {};
  }

  async #inSession(work: Promise<number | null>): Promise<Results['exec']> {
    const exitCode = await work.catch((failed: unknown) => {
      this.#end({ failed });
      throw failed;
    });
    if (this.#offer.session.lost) this.#end('lost');
    if (exitCode === null) this.#checkOpen();
    return { exitCode };
  }

  #checkOpen(): void {
    if (this.#ending === undefined) return;
    const why =
      this.#ending === 'stopped'
        ? 'its time is up, or it was interrupted'
        : this.#ending === 'lost' || (typeof this.#ending === 'object' && 'failed' in this.#ending)
          ? 'its sandbox has ended'
          : 'it was handed in';
    throw new InputError(`the turn ${this.#offer.names.id} is finished: ${why}`);
  }

  #take(): void {
    if (this.#takenAt !== undefined) return;
    this.#takenAt = performance.now();
    this.#offer.onTaken();
    this.#offer.onStep({ timestamp: new Date().toISOString(), source: 'user', message: this.#offer.prompt });
  }

  #end(ending: Ending): void {
    if (this.#ending !== undefined) return;
    this.#ending = ending;
    this.#offer.onOver();
    this.#over.abort();
    this.#settle(ending);
  }

  #describe(): OpenTurn {
    const { names, seconds } = this.#offer;
    const used = this.#takenAt === undefined ? 0 : secondsSince(this.#takenAt);
    const state = this.#takenAt === undefined ? 'waiting' : 'taken';
    return { ...names, state, secondsLeft: Math.max(0, Math.round(seconds - used)), pid: process.pid };
  }

  async #prompt(): Promise<Results['prompt']> {
    const { names, prompt, seconds } = this.#offer;
    const template = await readFile(packagePath('assets/agents/outside.md'), 'utf8');
    return { prompt, directions: template.replaceAll('{{turn}}', names.id).replace('{{seconds}}', String(seconds)) };
  }

  #reasonFor(ending: Ending): StopReason {
    if (typeof ending === 'string') return ending === 'submitted' ? 'finished' : 'crashed';
    if ('failed' in ending) throw ending.failed;
    if (ending.exited === 0) return 'finished';
    const how = `The agent ended with ${ending.exited === null ? 'a signal' : `status ${ending.exited}`}`;
    if (this.#desk.used) {
      this.#offer.onLog(Buffer.from(`[lockstep] ${how}.\n`));
      return 'crashed';
    }
    // A mistyped command or a login that has run out says nothing about the agent.
    const said = withoutSecrets(lastLines(this.#said.toString(), 15), this.#offer.env);
    throw new InfrastructureError(`${how} before it ran a command in its turn.\n${said}`.trim(), { lasting: true });
  }
}
