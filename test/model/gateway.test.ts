import { once } from 'node:events';
import { createServer as createHttpServer, request as httpRequest } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isAllowed, parseAllowedHost } from '../../src/model/allowed-hosts.ts';
import { readEvents } from '../../src/model/answer.ts';
import { tariffOf } from '../../src/model/prices.ts';
import { routeOf } from '../../src/model/protocols/routes.ts';
import { CHAT, listening, startGateway } from '../support/gateway.ts';
import { REAL_KEY } from '../support/provider.ts';

const GEMINI = '/v1beta/models/m:generateContent';
const PRICE = { input: 2, cachedInput: 1, output: 10 };
const USAGE = { inputTokens: 1000, cachedTokens: 400, outputTokens: 50 };

/** A first request, and the one that brings a tool's result. */
const CONVERSATIONS = {
  chat: (stream, more) => [
    'openai/m',
    CHAT,
    {
      stream,
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: [{ type: 'text', text: 'List it.' }] },
        ...(more ? [{ role: 'assistant' }, { role: 'tool', tool_call_id: 'call_0_0', content: 'a.txt' }] : []),
      ],
    },
  ],
  responses: (stream, more) => [
    'openai/m',
    '/v1/responses',
    {
      stream,
      instructions: 'Be brief.',
      input: [
        { role: 'user', content: 'List it.' },
        ...(more
          ? [{ type: 'function_call' }, { type: 'function_call_output', call_id: 'call_0_0', output: 'a.txt' }]
          : []),
      ],
    },
  ],
  messages: (stream, more) => [
    'anthropic/m',
    '/v1/messages?beta=true',
    {
      stream,
      system: 'Be brief.',
      messages: [
        { role: 'user', content: 'List it.' },
        ...(more
          ? [
              { role: 'assistant' },
              { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_0_0', content: 'a.txt' }] },
            ]
          : []),
      ],
    },
  ],
  gemini: (stream, more) => [
    'google/m',
    stream ? '/v1beta/models/m:streamGenerateContent?alt=sse' : GEMINI,
    {
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      contents: [
        { role: 'user', parts: [{ text: 'List it.' }] },
        ...(more
          ? [{ role: 'model' }, { parts: [{ functionResponse: { name: 'bash', response: { output: 'a.txt' } } }] }]
          : []),
      ],
    },
  ],
};

describe.each(Object.keys(CONVERSATIONS))('the %s protocol', (protocol) => {
  const [model] = CONVERSATIONS[protocol]();
  const send = async (post, stream, more) => (await post(...CONVERSATIONS[protocol](stream, more).slice(1))).text();

  it.each([false, true])('is metered and recorded (streamed: %s)', async (stream) => {
    const first = { text: 'Looking ☃', tools: [{ name: 'bash', args: { command: 'ls' } }] };
    const { provider, gateway, post } = await startGateway([first, { status: 429 }, 'Done.'], { model });
    await send(post, stream, false);
    expect(await send(post, stream, true)).toContain('ne.');

    expect(gateway.meter.spending).toEqual({ steps: 2, usage: provider.usage, costUsd: null });
    expect(gateway.recorder.steps).toMatchObject([
      { step_id: 1, source: 'system', message: 'Be brief.' },
      { step_id: 2, source: 'user', message: 'List it.' },
      {
        source: 'agent',
        message: 'Looking ☃',
        tool_calls: [{ function_name: 'bash', arguments: { command: 'ls' } }],
        observation: { results: [{ content: 'a.txt' }] },
        metrics: { prompt_tokens: 1000, completion_tokens: 21 },
      },
      { step_id: 4, source: 'agent', message: 'Done.' },
    ]);
  });

  it('takes a broken stream for an outage, which a later answer ends', async () => {
    const { gateway, post } = await startGateway([{ text: 'Hello', cutAfter: 1 }, 'Hello'], { model });
    await expect(send(post, true)).rejects.toThrow();
    expect([gateway.meter.failure.cause, gateway.meter.spending.steps]).toEqual(['outage', 0]);
    await send(post, true);
    expect([gateway.meter.failure, gateway.meter.spending.steps]).toEqual([undefined, 1]);
  });

  it.each([false, true])('takes a failure with status 200 for no answer (streamed: %s)', async (stream) => {
    const { provider, gateway, post } = await startGateway([{ text: 'Hel', ending: 'failed' }, 'Hello'], { model });
    await send(post, stream);
    // A whole answer is asked for again, unseen. Of a stream, the agent has had a part.
    expect([gateway.meter.failure?.cause, gateway.meter.spending.steps]).toEqual(
      stream ? ['outage', 0] : [undefined, 1],
    );
    expect(gateway.meter.spending.usage).toEqual(provider.usage);
  });

  it('takes JSON that holds no answer for an outage', async () => {
    const { halts, post } = await startGateway([{ status: 200, body: { id: 'x', choices: [] } }], { model });
    await send(post, false);
    expect(halts).toMatchObject([{ reason: 'provider' }]);
  });

  it.each([false, true])('counts refusals and cut-off answers (streamed: %s)', async (stream) => {
    const script = [{ ending: 'refused' }, { text: 'He', ending: 'cut-off' }, { ending: 'cut-off' }, 'Hello'];
    const { gateway, post } = await startGateway(script, { model });
    for (const _ of script) await send(post, stream);
    expect(gateway.meter.conduct).toMatchObject({ refusals: 1, cutOffs: 2 });
    const answers = gateway.recorder.steps.filter(({ source }) => source === 'agent');
    expect(answers.map(({ extra }) => extra?.shortfall)).toEqual(['refused', 'cut-off', 'cut-off', undefined]);
  });

  it('reads any JSON without throwing', () => {
    const reader = routeOf(CONVERSATIONS[protocol]()[1], 'm').protocol;
    const keys = 'messages input contents content parts tools type role choices delta usage candidates output'.split(
      ' ',
    );
    const { object } = fc.letrec((tie) => ({
      object: fc.dictionary(
        fc.constantFrom(...keys),
        fc.oneof(
          { maxDepth: 3 },
          fc.jsonValue({ maxDepth: 0 }),
          tie('object'),
          fc.array(tie('object'), { maxLength: 2 }),
        ),
        { maxKeys: 4 },
      ),
    }));
    fc.assert(
      fc.property(object, (body) => {
        expect(
          [
            Object.keys(reader.settings(reader.withSettings(body, { reasoningEffort: 'low' }))),
            reader.forbidden(body),
            reader.conversation(body),
            reader.reply([body]).calls,
          ].every(Array.isArray),
        ).toBe(true);
      }),
    );
  });
});

describe('the gateway', () => {
  it("accepts only the trial's key, and sends on only the real one", async () => {
    const { provider, post, ask } = await startGateway(['Hi']);
    expect((await post(CHAT, {}, { key: REAL_KEY })).status).toBe(401);
    await ask();
    expect(provider.requests).toHaveLength(1);
    expect(JSON.stringify(provider.requests[0].headers)).not.toContain('sk-lockstep');
  });

  it("sends every call to the run's model, and records the name that was asked for", async () => {
    const { provider, gateway, ask } = await startGateway(['Hi']);
    await ask({ model: 'larger:online' });
    expect(provider.requests[0].body.model).toBe('m');
    expect(gateway.recorder.steps[0].extra).toEqual({ requested_model: 'larger:online' });
  });

  it.each([
    [CHAT, { web_search_options: {} }],
    [CHAT, { plugins: [{ id: 'web' }] }],
    [CHAT, { messages: [{ content: [{ type: 'image_url', image_url: { url: 'https://example.invalid/a' } }] }] }],
    ['/v1/responses', { tools: [{ type: 'web_search_preview' }] }],
    ['/v1/responses', { tools: [{ type: 'namespace', tools: [{ type: 'mcp' }] }] }],
    ['/v1/responses', { background: true }],
    ['/v1/responses', { input: [{ content: [{ type: 'input_file', file_url: 'https://example.invalid/a' }] }] }],
    ['/v1/messages', { tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] }],
    ['/v1/messages', { mcp_servers: [{}] }],
    ['/v1/messages', { messages: [{ content: [{ source: { type: 'url', url: 'https://example.invalid/a' } }] }] }],
    [GEMINI, { tools: [{ googleSearch: {} }] }],
    [GEMINI, { tools: { url_context: {} } }],
  ])('refuses at %s the request %j', async (path, body) => {
    const { provider, post } = await startGateway(['Hi']);
    expect((await post(path, body)).status).toBe(403);
    expect(provider.requests).toEqual([]);
  });

  it("lets through the agent's own tool, whatever its name", async () => {
    const { ask } = await startGateway(['Hi']);
    expect((await ask({ tools: [{ type: 'function', function: { name: 'web_search' } }] })).status).toBe(200);
  });

  it('has no route but to the model, and counts no step for counting tokens', async () => {
    const { gateway, post } = await startGateway(['Hi'], { model: 'anthropic/m' });
    expect(await (await post('/v1/files', {})).text()).toContain('is not a call to a model');
    expect(await (await post('/v1/messages/count_tokens', {})).json()).toMatchObject({ input_tokens: 10 });
    expect(gateway.meter.spending.steps).toBe(0);
  });

  it('passes a stream on as it comes, and meters it even when the agent hangs up', async () => {
    let resume = () => {};
    const pause = new Promise((resolve) => {
      resume = resolve;
    });
    const { provider, gateway, post } = await startGateway([{ text: 'Hello', pause }]);
    const hangUp = new AbortController();
    const response = await post(CHAT, { stream: true }, { signal: hangUp.signal });
    expect(Buffer.from((await response.body.getReader().read()).value).toString()).toContain('assistant');
    hangUp.abort();
    resume();
    await gateway.close({ wait: true });
    expect(gateway.meter.spending.usage).toEqual(provider.usage);
  });

  it('gives the counts of a stream only to a client that asked for them', async () => {
    const { ask } = await startGateway(['Hi']);
    expect((await ask({ stream: true })).text).not.toContain('prompt_tokens');
    expect((await ask({ stream: true, stream_options: { include_usage: true } })).text).toContain('prompt_tokens');
  });

  it('tries again when a stream breaks before its first event, or a 200 holds an error', async () => {
    const { provider, ask } = await startGateway([{ cutAfter: 0 }, { status: 200 }, 'Hi']);
    expect((await ask({ stream: true })).text).toContain('[DONE]');
    expect(provider.requests).toHaveLength(3);
  });

  it('holds it against the provider when the agent gives up during a wait', async () => {
    const hangUp = new AbortController();
    const slowDown = { status: 429, headers: { 'retry-after': '100' } };
    const waits = [];
    const onDelay = (_, aheadMs) => hangUp.abort(waits.push(aheadMs));
    const { gateway, post } = await startGateway([slowDown], { onDelay });
    await expect(post(CHAT, {}, { signal: hangUp.signal })).rejects.toBeDefined();
    await gateway.close({ wait: false });
    expect([waits, gateway.meter.failure.cause]).toEqual([[100_000], 'outage']);
  });

  it('ends the turn when the retries run out', async () => {
    const { halts, ask } = await startGateway([{ status: 503 }]);
    expect((await ask()).status).toBe(502);
    expect(halts).toEqual([{ reason: 'provider', problem: expect.stringContaining('HTTP 503') }]);
  });

  it.each([
    [401, 'Incorrect API key', 'account'],
    [404, 'No such model', 'account'],
    [400, 'Your credit balance is too low', 'quota'],
    [400, "This model's maximum context length is 8192 tokens", 'context'],
    [400, 'prompt is too long: 210000 tokens', 'context'],
    [402, 'Add more', 'quota'],
    [400, 'Your prompt was flagged as potentially violating our usage policy', 'refusal'],
    [400, 'messages: roles must alternate', 'request'],
  ])('passes on a %i "%s" without the key, as a fault of the %s', async (status, message, cause) => {
    const { gateway, ask } = await startGateway([{ status, body: { error: { message: `${message} ${REAL_KEY}` } } }]);
    expect(await ask()).toEqual({ status, text: expect.stringContaining(`${message} [redacted]`) });
    expect(gateway.meter.failure.cause).toBe(cause);
  });

  it.each([
    [{ steps: 2 }, 'step-limit'],
    [{ costUsd: 0.0042 }, 'cost-limit'],
    [{ runCostUsd: 0.003 }, 'run-cost-limit'],
  ])('under %j answers two calls and ends the turn at the third', async (limits, reason) => {
    const { provider, gateway, halts, ask } = await startGateway([{ text: 'Hi', usage: USAGE }], {
      limits,
      price: PRICE,
    });
    await ask();
    await ask();
    expect(halts).toEqual([]);
    expect((await ask()).status).toBe(402);
    expect([halts, provider.answered, gateway.meter.spending.costUsd]).toEqual([[{ reason }], 2, 0.0042]);
  });

  it('keeps the step limit when calls come at once', async () => {
    const { provider, ask } = await startGateway(['Hi'], { limits: { steps: 2 } });
    await Promise.all(Array.from({ length: 5 }, () => ask()));
    expect(provider.answered).toBe(2);
  });

  it('leaves usage and cost unknown when a provider reports none, and will not spend blindly under a limit', async () => {
    const { gateway, halts, ask } = await startGateway([{ text: 'Hi', usage: null }], {
      limits: { costUsd: 1 },
      price: PRICE,
    });
    await ask();
    await ask();
    expect([gateway.meter.spending, halts[0].reason]).toEqual([{ steps: 1, usage: null, costUsd: null }, 'provider']);
  });
});

describe('allowed hosts', () => {
  it('are reached through the proxy, and no other is', async () => {
    const [open, closed] = await Promise.all(
      [1, 2].map(() => listening(createHttpServer((_, out) => out.end('inside')))),
    );
    const { port } = await startGateway([], { allow: [`127.0.0.1:${open}`] });
    const get = async (target) =>
      readAll((await once(httpRequest({ port, path: `http://127.0.0.1:${target}/` }).end(), 'response'))[0]);
    const tunnel = (target) =>
      once(httpRequest({ port, method: 'CONNECT', path: `127.0.0.1:${target}` }).end(), 'connect');
    expect([await get(open), await get(closed)]).toEqual(['inside', expect.stringContaining('not allowed')]);
    expect((await tunnel(closed))[0].statusCode).toBe(403);
    const [, socket] = await tunnel(open);
    socket.write('GET / HTTP/1.0\r\n\r\n');
    expect(await readAll(socket)).toMatch(/inside$/);
  });

  it.each([
    ['docs.example', 'DOCS.example', 443, true],
    ['docs.example', 'docs.example', 22, false],
    ['docs.example', 'a.docs.example', 443, false],
    ['*.docs.example', 'a.docs.example', 80, true],
    ['*.docs.example', 'evildocs.example', 80, false],
  ])('%s covers %s:%i: %s', (rule, host, port, allowed) => {
    expect(isAllowed([parseAllowedHost(rule)], host, port)).toBe(allowed);
  });

  it.each(['https://docs.example', '*', 'localhost', 'a:99999'])('cannot be written %s', (rule) => {
    expect(() => parseAllowedHost(rule)).toThrow(/--allow-host/);
  });
});

describe('prices', () => {
  const tokens = { inputTokens: 100_000, cachedTokens: 50_000, cacheWriteTokens: 20_000, outputTokens: 10_000 };

  it('charge reads and writes of the cache at their own rates', () => {
    const listed = tariffOf({ provider: 'anthropic', name: 'claude-sonnet-4-5' }, undefined);
    const given = tariffOf(
      { provider: 'openai', name: 'x' },
      { input: 3, cachedInput: 0.3, cacheWrite: 3.75, output: 15 },
    );
    expect([listed(tokens), given(tokens)]).toEqual([expect.closeTo(0.33, 9), expect.closeTo(0.33, 9)]);
  });

  it('are unknown for an unknown model', () => {
    expect(tariffOf({ provider: 'openai', name: 'home-made' }, undefined)).toBeUndefined();
  });
});

it('a stream gives the same events wherever it is cut', async () => {
  const stream = 'event: a\r\ndata: {"a":\r\ndata: 1}\r\n\r\n: ping\n\ndata: {"b":2}\n\ndata: [DONE]';
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(stream.length)), async (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const events = [];
      for await (const event of readEvents(edges.map((edge, at) => stream.slice(edge, edges[at + 1]))))
        events.push(event);
      expect(events.map(({ data }) => data)).toEqual([{ a: 1 }, undefined, { b: 2 }, undefined]);
      expect(events.map(({ raw }) => raw).join('')).toBe(stream);
    }),
  );
});
