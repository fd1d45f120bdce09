import type { IncomingMessage } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import type { ModelSettings } from '../instance/trial.ts';
import { type Cause, causeOf, errorIn, isStream, readEvents, type StreamEvent } from './answer.ts';
import { type Endpoint, redact, redactKey } from './endpoint.ts';
import { chat, isUnaskedUsage, partsOf } from './protocols/chat.ts';
import type { ChatMemory } from './protocols/chat-memory.ts';
import { type Fields, list, tryJson } from './protocols/fields.ts';
import type { Reply } from './protocols/protocol.ts';
import type { Route } from './protocols/routes.ts';
import type { AnswerSink } from './sink.ts';
import {
  askedWait,
  callProvider,
  connectionProblem,
  describeAnswer,
  type RetryOptions,
  TransientFault,
} from './upstream.ts';

export interface Failure {
  cause: Cause;
  problem: string;
  /** The stream broke off, and the agent's connection should too. */
  broken?: true;
}

export type Outcome = { reply: Reply; sent: ModelSettings } | Failure;

interface Call {
  endpoint: Endpoint;
  settings?: ModelSettings | undefined;
  memory?: ChatMemory | undefined;
  route: Route;
  headers: Record<string, string>;
  body: Fields;
  sink: AnswerSink;
}

/** The events of an answer that is whole. */
type Passed = { events: Fields[] } | Failure;

/** One call, from the agent's request to the end of the answer. It is retried until a first byte has gone to the agent. */
export async function exchange(given: Call, options: RetryOptions): Promise<Outcome> {
  const { endpoint, route, settings = {} } = given;
  const { protocol, path } = route;
  const call = { ...given, memory: protocol === chat ? given.memory : undefined };
  const addressed = protocol.outgoing(call.body, endpoint.name);
  const body = route.metered && !route.plain ? protocol.withSettings(addressed, settings) : addressed;
  const headers = { ...call.headers, 'content-type': 'application/json' };
  const pass = (response: IncomingMessage): Promise<Passed | 'again'> =>
    response.statusCode === 200 && isStream(response) ? passStream(call, response) : passWhole(call, response);
  for (;;) {
    const request = { method: 'POST', path, headers, body: JSON.stringify(call.memory?.restore(body) ?? body) };
    const passed = await callProvider(endpoint, request, pass, options);
    if (passed === 'again') continue;
    if (!('events' in passed)) return passed;
    call.memory?.keep(partsOf(passed.events));
    return { reply: protocol.reply(passed.events), sent: protocol.settings(body) };
  }
}

/** Some servers never give a reason for finishing. */
function hasAnswer({ complete, text, calls }: Reply): boolean {
  return complete || text !== '' || calls.length > 0;
}

async function passWhole(
  { endpoint, route, sink, memory }: Call,
  response: IncomingMessage,
): Promise<Passed | 'again'> {
  const status = response.statusCode ?? 0;
  const body = await readAll(response);
  // Gemini's stream without `alt=sse` is one array.
  const events = list(tryJson(body));
  const isAnswer = route.metered ? hasAnswer(route.protocol.reply(events)) : events.length > 0;
  const complaint = status === 200 ? (events.map(errorIn).find(Boolean) ?? (isAnswer ? undefined : body)) : body;
  const type = response.headers['content-type'] ?? 'application/json';
  if (complaint === undefined) {
    sink.begin(status, type);
    sink.write(redactKey(body, endpoint));
    return { events };
  }
  const [cause, problem] = [causeOf(status, complaint), describeAnswer(status, redact(complaint, endpoint))];
  if (cause === 'outage') throw new TransientFault(problem, askedWait(response.headers, body));
  if (cause === 'request' && memory?.learn(complaint)) return 'again';
  sink.begin(status, type);
  sink.write(redact(body, endpoint));
  return { cause, problem };
}

async function passStream({ endpoint, route, body, sink }: Call, response: IncomingMessage): Promise<Passed> {
  const events: Fields[] = [];
  let begun = false;
  let done = false;
  let problem: string | undefined;
  const pass = ({ raw, data }: StreamEvent): void => {
    const error = errorIn(data);
    if (!begun && error && causeOf(200, error) === 'outage') throw new TransientFault(error, askedWait({}, error));
    if (!begun && !data) return;
    if (!begun) sink.begin(200, 'text/event-stream');
    begun = true;
    done ||= /^data: ?\[DONE\]/.test(raw);
    problem ??= error;
    if (data) events.push(data);
    if (!data || !isUnaskedUsage(body, data)) sink.write(error ? redact(raw, endpoint) : redactKey(raw, endpoint));
  };
  try {
    for await (const event of readEvents(response.setEncoding('utf8'))) pass(event);
  } catch (error) {
    if (!begun) throw error;
    if (!problem && !route.protocol.reply(events).complete)
      return { cause: 'outage', problem: connectionProblem(error), broken: true };
  }
  if (!begun) throw new TransientFault('the stream was empty');
  if (problem) return { cause: causeOf(200, problem), problem: redact(problem, endpoint).slice(0, 500) };
  const reply = route.protocol.reply(events);
  return reply.complete || (done && hasAnswer(reply))
    ? { events }
    : { cause: 'outage', problem: 'the stream ended early', broken: true };
}
