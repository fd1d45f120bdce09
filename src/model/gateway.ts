import { setMaxListeners } from 'node:events';
import { messageOf } from '../instance/errors.ts';
import type { ModelSettings } from '../instance/trial.ts';
import { outOfQuota } from './answer.ts';
import { capacityOf } from './capacity.ts';
import type { Endpoint, ModelHandle } from './endpoint.ts';
import { exchange, type Outcome } from './exchange.ts';
import { type Halt, Meter, type ModelLimits } from './meter.ts';
import { type Price, tariffOf } from './prices.ts';
import { ChatMemory } from './protocols/chat-memory.ts';
import { defined, type Fields, isFields, text, tryJson } from './protocols/fields.ts';
import { type Route, routeOf } from './protocols/routes.ts';
import { Recorder } from './recorder.ts';
import { type AnswerSink, refuse } from './sink.ts';

/** How long a call that outlives its agent is waited for, so that its tokens are counted. */
const LAST_CALL_MS = 10_000;
/** Before a first answer, nothing is lost by failing the turn, which is then begun again. */
const FIRST_CALL_RETRIES = 4;
/** Others could name the trial's key, another account, or what a proxy on the way should do. */
const PASSED_HEADERS =
  /^(accept|user-agent|anthropic-(version|beta)|openai-beta|originator|(session|thread)[-_]id|x-(openai-internal-)?codex-[\w-]+|x-openai-subagent)$/;
const SHORTFALLS = { refused: 'The model refused to answer.', 'cut-off': 'An answer was cut off at the output limit.' };

export interface GatewayOptions {
  endpoint: Endpoint;
  price?: Price | undefined;
  limits: ModelLimits;
  /** Put into every call, in place of the agent's own. */
  settings?: ModelSettings | undefined;
  /** In place of the model's listed context size. */
  contextTokens?: number | undefined;
  /** Whether the trials of the run have together reached its cap. */
  runIsSpent?: (() => boolean) | undefined;
  /** Called when the spending or the steps have grown. */
  onChange(): void;
  onHalt(halt: Halt): void;
  /** Time that the provider's failures cost, which is not the agent's. */
  onDelay(pastMs: number, aheadMs: number): void;
  log(line: string): void;
}

export interface GatewayRequest {
  path: string;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** One trial's way to its model. Every call goes to that model, and is checked, metered and recorded. */
export class Gateway {
  readonly meter: Meter;
  readonly recorder = new Recorder();
  readonly model: ModelHandle;
  readonly #memory = new ChatMemory();
  readonly #options: GatewayOptions;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #halt: Halt | undefined;

  constructor(options: GatewayOptions) {
    this.#options = options;
    const { provider, name, protocol } = options.endpoint;
    this.model = { provider, name, protocol };
    this.meter = new Meter(tariffOf(options.endpoint, options.price), options.limits);
    setMaxListeners(0, this.#closing.signal);
  }

  /** What an agent in a sandbox is told of its model. */
  async variables(): Promise<Record<string, string>> {
    const { endpoint, settings, contextTokens } = this.#options;
    const { context, output } = await capacityOf(endpoint);
    const known = defined({
      LOCKSTEP_PROVIDER: endpoint.provider,
      LOCKSTEP_MODEL: endpoint.name,
      LOCKSTEP_PROTOCOL: endpoint.protocol,
      LOCKSTEP_CONTEXT_TOKENS: contextTokens ?? context,
      LOCKSTEP_OUTPUT_TOKENS: settings?.maxOutputTokens ?? output,
      LOCKSTEP_REASONING_EFFORT: settings?.reasoningEffort,
    });
    return Object.fromEntries(Object.entries(known).map(([name, value]) => [name, String(value)]));
  }

  /** Resolves when the answer has ended: with false if it broke off, and the connection should too. */
  async call({ path, headers, body: source }: GatewayRequest, sink: AnswerSink): Promise<boolean> {
    const route = routeOf(path, this.model.name);
    if (!route) return this.#refuse(sink, 404, `${path.split('?')[0]} is not a call to a model.`);
    const body = tryJson(source);
    if (!isFields(body)) return this.#refuse(sink, 400, 'The request is not a JSON object.');
    const forbidden = [...new Set(route.protocol.forbidden(body))].join(', ');
    if (forbidden) return this.#refuse(sink, 403, `The provider may not search, fetch or run anything: ${forbidden}.`);
    if (route.metered) {
      this.recorder.request(route.protocol.conversation(body));
      this.#stop(
        this.meter.limitReached() ?? (this.#options.runIsSpent?.() ? { reason: 'run-cost-limit' } : undefined),
      );
    }
    if (this.#halt) return this.#refuse(sink, 402, `The trial is over (${this.#halt.reason}).`);

    const passed = Object.entries(headers).filter(([name, value]) => value && PASSED_HEADERS.test(name));
    const kept = Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
    const forwarding = this.#forward(route, kept, body, sink);
    this.#calls.add(forwarding);
    return forwarding.finally(() => this.#calls.delete(forwarding));
  }

  /** Ends the calls that are still open: at once, or after a short wait for their token counts. */
  async close({ wait }: { wait: boolean }): Promise<void> {
    const timer = setTimeout(() => this.#closing.abort(), wait ? LAST_CALL_MS : 0);
    await Promise.allSettled(this.#calls);
    clearTimeout(timer);
    this.#closing.abort();
  }

  async #forward(route: Route, headers: Record<string, string>, body: Fields, sink: AnswerSink): Promise<boolean> {
    const [{ meter }, { settings }, memory] = [this, this.#options, this.#memory];
    const patience = meter.spending.steps === 0 ? FIRST_CALL_RETRIES : Infinity;
    const endpoint = { ...this.#options.endpoint, retries: Math.min(this.#options.endpoint.retries, patience) };
    let unwanted = false;
    const { signal } = this.#closing;
    const onRetry = (problem: string, tookMs: number, waitMs: number): void => {
      unwanted = sink.hungUp?.() ?? false;
      if (unwanted) throw new Error(problem);
      // An agent may give up before we do, and that is the provider's doing too.
      if (route.metered) meter.failure = { cause: 'outage', problem };
      this.#options.log(`Trying the provider again after: ${problem}`);
      this.#options.onDelay(tookMs, waitMs);
    };
    const begin: AnswerSink['begin'] = (status, type) => {
      if (route.metered && status === 200 && !sink.hungUp?.()) meter.failure = undefined;
      sink.begin(status, type);
    };
    const call = { started: performance.now() };
    if (route.metered) meter.open.add(call);
    try {
      const outcome = await exchange(
        { endpoint, settings, memory, route, headers, body, sink: { ...sink, begin } },
        { signal, onRetry },
      );
      if (!('reply' in outcome)) signal.throwIfAborted();
      if (route.metered) this.#settle(outcome, route.model ?? text(body.model));
      return !('broken' in outcome);
    } catch (error) {
      if (signal.aborted) this.#options.log('A call was still open when the trial ended. Its tokens are not counted.');
      if (signal.aborted || unwanted) return false;
      if (route.metered) this.#stop({ reason: 'provider', problem: messageOf(error) });
      return this.#refuse(sink, 502, messageOf(error));
    } finally {
      meter.open.delete(call);
    }
  }

  #settle(outcome: Outcome, asked: string): void {
    if ('reply' in outcome) {
      const { reply, sent } = outcome;
      const costUsd = this.meter.count(reply, sent);
      this.recorder.reply(reply, { model: this.model.name, asked, costUsd, sent });
      if (reply.shortfall) this.#options.log(SHORTFALLS[reply.shortfall]);
    } else {
      this.meter.failure = outcome;
      this.#options.log(`The provider gave no answer: ${outcome.problem}`);
      if (outcome.cause === 'refusal') this.meter.noteShortfall('refused');
      if (outcome.cause === 'quota') this.#stop({ reason: 'provider', problem: outOfQuota(outcome.problem) });
    }
    this.#options.onChange();
  }

  #stop(halt: Halt | undefined): void {
    if (!halt || this.#halt) return;
    this.#halt = halt;
    this.#options.onHalt(halt);
  }

  #refuse(sink: AnswerSink, status: number, message: string): true {
    this.#options.log(`Refused a request: ${message}`);
    return refuse(sink, status, message);
  }
}
