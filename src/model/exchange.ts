import type { IncomingMessage } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { type Cause, causeOf, errorIn, isStream, readEvents, type StreamEvent } from './answer.ts';
import { type Endpoint, redact, redactKey } from './endpoint.ts';
import { isUnaskedUsage } from './protocols/chat.ts';
import { type Fields, list, tryJson } from './protocols/fields.ts';
import type { Reply } from './protocols/protocol.ts';
import type { Route } from './protocols/routes.ts';
import type { AnswerSink } from './sink.ts';
import { callProvider, connectionProblem, describeAnswer, type RetryOptions, TransientFault } from './upstream.ts';

export type Outcome = { reply: Reply } | { cause: Cause; problem: string; broken?: true };

interface Call {
  endpoint: Endpoint;
  route: Route;
  headers: Record<string, string>;
  body: Fields;
  sink: AnswerSink;
}

/** One call, from the agent's request to the end of the answer. It is retried until a first byte has gone to the agent. */
export function exchange(call: Call, options: RetryOptions): Promise<Outcome> {
  const { endpoint, route, headers } = call;
  const body = JSON.stringify(route.protocol.outgoing(call.body, endpoint.name));
  const pass = (response: IncomingMessage): Promise<Outcome> =>
    response.statusCode === 200 && isStream(response) ? passStream(call, response) : passWhole(call, response);
  return callProvider(endpoint, { method: 'POST', path: route.path, headers, body }, pass, options);
}

async function passWhole({ endpoint, route, sink }: Call, response: IncomingMessage): Promise<Outcome> {
  const status = response.statusCode ?? 0;
  const body = await readAll(response);
  // Gemini's stream without `alt=sse` is one array.
  const events = list(tryJson(body));
  const failed = status !== 200 || events.length === 0 || events.some(errorIn);
  const cause = failed ? causeOf(status, body) : undefined;
  if (cause === 'outage') throw new TransientFault(describeAnswer(status, body));
  sink.begin(status, response.headers['content-type'] ?? 'application/json');
  sink.write(cause ? redact(body, endpoint) : redactKey(body, endpoint));
  if (cause) return { cause, problem: describeAnswer(status, redact(body, endpoint)) };
  return { reply: route.protocol.reply(events) };
}

async function passStream({ endpoint, route, body, sink }: Call, response: IncomingMessage): Promise<Outcome> {
  const events: Fields[] = [];
  let begun = false;
  let done = false;
  let problem: string | undefined;
  const pass = ({ raw, data }: StreamEvent): void => {
    const error = errorIn(data);
    if (!begun && error && causeOf(200, error) === 'outage') throw new TransientFault(error);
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
    if (!route.protocol.reply(events).complete)
      return { cause: 'outage', problem: connectionProblem(error), broken: true };
  }
  if (!begun) throw new TransientFault('the stream was empty');
  if (problem) return { cause: causeOf(200, problem), problem: redact(problem, endpoint).slice(0, 500) };
  const reply = route.protocol.reply(events);
  return reply.complete || done ? { reply } : { cause: 'outage', problem: 'the stream ended early', broken: true };
}
