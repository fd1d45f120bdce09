import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { isServed, reasoningOf, refusalOf } from './provider-rules.ts';
import { WIRE } from './provider-wire.ts';

export const REAL_KEY = 'sk-real-key-that-stays-on-the-host';

const ROUTES = [
  ['chat', /^\/v1\/chat\/completions$/],
  ['responses', /^\/v1\/responses$/],
  ['messages', /^\/v1\/messages$/],
  ['gemini', /^\/v1beta\/models\/([^:]+):(?:generateContent|streamGenerateContent)$/],
];

/**
 * A scripted model on loopback. It speaks Chat Completions, Responses, Anthropic Messages and Gemini, streamed or not.
 *
 * `script` is a list of replies, of which the last repeats, or `(request, index) => reply`, which may be async. A reply is
 * - text, or `{ text, tools: [{ name, args }], usage }`, where `usage: null` reports none;
 * - with `ending: 'refused' | 'cut-off' | 'failed'`, one that stops short, with status 200;
 * - `{ status, body, headers }` for a failure, which by default asks for no wait;
 * - with `cutAfter: n`, a stream that breaks after n events; with `pause: promise`, one that waits after its first.
 *
 * A model with a real name refuses what the real one does (provider-rules.ts). Such a request is kept in `refused`, and
 * uses up no reply.
 *
 * Gives `env` (the variables of all three providers), `requests` (each `{ protocol, path, headers, body, text }`),
 * `usage` (the sum of what it reported), `answered` (how many model calls succeeded) and `close()`.
 */
export async function startProvider(script) {
  const replyTo = typeof script === 'function' ? script : (_, index) => script[Math.min(index, script.length - 1)];
  const provider = {
    requests: [],
    refused: [],
    answered: 0,
    usage: { inputTokens: 0, cachedTokens: 0, outputTokens: 0 },
  };

  const server = createServer(async (incoming, response) => {
    const text = await readAll(incoming);
    const { pathname } = new URL(incoming.url, 'http://provider');
    const { authorization, 'x-api-key': anthropicKey, 'x-goog-api-key': googleKey } = incoming.headers;
    if ((anthropicKey ?? googleKey ?? authorization?.replace('Bearer ', '')) !== REAL_KEY) {
      return sendJson(response, 401, { error: { message: 'Incorrect API key' } });
    }
    const [, listed] = /\/models\/([^:]+)$/.exec(pathname) ?? [];
    if (listed && isServed(listed)) return sendJson(response, 200, { id: listed, name: `models/${listed}` });
    if (/count_?tokens$/i.test(pathname)) {
      if ('max_tokens' in JSON.parse(text)) return sendJson(response, 400, { error: { message: 'Extra inputs' } });
      return sendJson(response, 200, { input_tokens: 10, totalTokens: 10 });
    }
    const [protocol, route] = ROUTES.find(([, route]) => route.test(pathname)) ?? [];
    if (!protocol) return sendJson(response, 404, { error: { message: `No route ${pathname}` } });

    const request = { protocol, path: incoming.url, headers: incoming.headers, body: JSON.parse(text), text };
    const model = request.body.model ?? route.exec(pathname)[1];
    const refusal = refusalOf(model, request);
    if (refusal) {
      provider.refused.push({ ...request, complaint: refusal.body.error.message });
      return sendJson(response, refusal.status, refusal.body);
    }
    const index = provider.requests.push(request) - 1;
    const scripted = await replyTo(request, index);
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.status) {
      const { status, body = { error: { message: 'Scripted failure' } }, headers = { 'retry-after': '0' } } = reply;
      return sendJson(response, status, body, headers);
    }

    const { usage = { inputTokens: 1000 + 37 * index, cachedTokens: 100 * index, outputTokens: 21 + index } } = reply;
    const tools = (reply.tools ?? []).map((tool, at) => ({ id: `call_${index}_${at}`, ...tool }));
    const [{ ending }, reasoning] = [reply, reasoningOf(protocol, model, request.body)];
    const wire = WIRE[protocol](
      { id: `r${index}`, model, text: reply.text ?? '', tools, usage, ending, reasoning },
      request.body,
    );
    if (reply.cutAfter === undefined && ending !== 'failed') {
      provider.answered++;
      for (const name of Object.keys(provider.usage)) provider.usage[name] += usage?.[name] ?? 0;
    }
    if (request.body.stream || pathname.includes(':stream')) return sendEvents(response, wire.events, reply);
    return sendJson(response, 200, wire.whole);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: REAL_KEY,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: REAL_KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: REAL_KEY,
  };
  return Object.assign(provider, { url, env, close: () => server.close().closeAllConnections() });
}

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

async function sendEvents(response, events, { cutAfter, pause }) {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  for (const [name, data] of events.slice(0, cutAfter)) {
    const event = `${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
    await new Promise((resolve) => response.write(event, resolve));
    await pause;
  }
  if (cutAfter === undefined) response.end();
  else response.socket.end();
}
