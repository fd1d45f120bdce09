import { describe, expect, it } from 'vitest';
import { runBuiltin } from '../../src/attempt/builtin.ts';
import { causeOf, errorIn } from '../../src/model/answer.ts';
import { endpointOf } from '../../src/model/endpoint.ts';
import { checkModel } from '../../src/model/preflight.ts';
import { bash } from '../support/agent.ts';
import { CHAT, startGateway } from '../support/gateway.ts';
import { startProvider } from '../support/provider.ts';

const FULL = { status: 400, body: { error: { message: 'prompt is too long' } } };
const complaint = (message) => ({ status: 400, body: { error: { message } } });

/** The builtin agent's conversation alone: every command prints the same long text. */
async function converse(model, script, options) {
  const { gateway, provider } = await startGateway(script, { model, ...options });
  const session = { scratch: '/', write() {}, exec: () => ({ log: 'line\n'.repeat(2000), exitCode: 0 }) };
  const toolbox = { session, services: [], env: {}, stop: new AbortController().signal };
  const ending = await runBuiltin(toolbox, { gateway, prompt: 'Do it.' }, () => {});
  return { ending, gateway, provider, bodies: provider.requests.map(({ body }) => body) };
}

describe('the builtin agent', () => {
  const signature = 'c2lnbmVk';
  it.each([
    ['openai/gpt-6.1-sol', `"encrypted_content":"${signature}"`],
    ['anthropic/claude-sonnet-5-5', '"type":"thinking"'],
    ['google/gemini-3.8-flash', `"thoughtSignature":"${signature}"`],
    ['openai/gemini-3.8-flash', `"thought_signature":"${signature}"`],
    ['openai/google/gemini-3.8-flash', `"signature":"${signature}"`],
    ['openai/anthropic/claude-sonnet-5.5', '"reasoning_details"'],
    ['openai/deepseek-v4', '"reasoning_content":"Let me think."'],
    ['openai/gpt-oss-120b', '"reasoning":"Let me think."'],
  ])('gives %s its reasoning back, also after making room', async (model, given) => {
    const script = [bash('first'), bash('second'), bash('third'), FULL, bash('fourth'), 'Done.'];
    const { ending, provider } = await converse(model, script);
    expect([ending, provider.refused, provider.answered]).toEqual(['finished', [], 5]);
    const [, second, , full, afresh, last] = provider.requests.map(({ text }) => text);
    for (const text of [second, last]) expect(text).toContain(given);
    expect([afresh.includes('third'), afresh.length < full.length / 2]).toEqual([true, true]);
  });

  it.each([
    ['claude-sonnet-5-5', 128_000],
    ['claude-haiku-4-5', 64_000],
    ['other', 16_000],
  ])('lets anthropic/%s write %i tokens', async (name, maxOutputTokens) => {
    const { gateway } = await converse(`anthropic/${name}`, ['Done.']);
    expect(gateway.meter.conduct.modelSettings).toEqual({ maxOutputTokens });
  });

  it.each([
    ['openai/gpt-6.1-sol', 'xhigh', { reasoning: { effort: 'xhigh' }, max_output_tokens: 9000 }],
    ['openai/gpt-5.2', 'low', { reasoning_effort: 'low', max_completion_tokens: 9000 }],
    ['openai/qwen/m', 2048, { reasoning: { max_tokens: 2048 }, max_tokens: 9000 }],
    ['anthropic/claude-sonnet-5-5', 'max', { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } }],
    ['anthropic/claude-haiku-4-5', 2048, { thinking: { type: 'enabled', budget_tokens: 2048 }, max_tokens: 9000 }],
    ['anthropic/claude-haiku-4-5', 'none', { thinking: { type: 'disabled' } }],
    ['google/gemini-3.8-flash', 'low', { generationConfig: { thinkingConfig: { thinkingLevel: 'LOW' } } }],
    ['google/gemini-2.5-flash', 'none', { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }],
  ])('asks %s for the effort %s in its own words', async (model, reasoningEffort, expected) => {
    const settings = { reasoningEffort, temperature: 1, maxOutputTokens: 9000 };
    const { gateway, bodies } = await converse(model, ['Done.'], { settings });
    expect(bodies).toMatchObject([expected]);
    expect(gateway.meter.conduct.modelSettings).toEqual(settings);
  });

  it.each(['openai/gpt-6.1-sol', 'anthropic/claude-sonnet-5-5'])(
    'goes on after %s was cut off while it thought',
    async (model) => {
      const { ending, gateway } = await converse(model, [{ ending: 'cut-off' }, bash('first'), 'Done.']);
      expect([ending, gateway.meter.spending.steps, gateway.meter.conduct.cutOffs]).toEqual(['finished', 3, 1]);
    },
  );

  it('leaves the optional arguments of its tools optional in Responses', async () => {
    expect((await converse('openai/gpt-6.1-sol', ['Done.'])).bodies).toMatchObject([{ tools: [{ strict: false }] }]);
  });

  it('ends at a refusal, also one that comes as an error', async () => {
    for (const refusal of [{ ending: 'refused' }, complaint('It was flagged under our usage policy')]) {
      const { ending, gateway, bodies } = await converse('openai/m', [bash('first'), refusal]);
      expect([ending, bodies.length, gateway.meter.conduct.refusals]).toEqual(['refused', 2, 1]);
    }
  });
});

describe("an agent's own requests", () => {
  const user = { role: 'user', content: 'Do it.' };
  const call = { id: 'call_0_0', type: 'function', function: { name: 'bash', arguments: '{}' } };
  const followUp = (extra, first = user) => ({
    messages: [first, { role: 'assistant', tool_calls: [call], ...extra }],
  });

  it.each([
    ['gemini-3.8-flash', {}, { tool_calls: [{ extra_content: { google: { thought_signature: 'c2lnbmVk' } } }] }],
    ['google/gemini-3.8-flash', {}, { reasoning_details: [{ text: 'Let me think.', signature: 'c2lnbmVk' }] }],
    ['deepseek-v4', {}, { reasoning_content: 'Let me think.' }],
    ['gpt-oss-120b', { reasoning_content: 'Let me think.' }, { reasoning: 'Let me think.' }],
  ])('to %s get back what a stream brought', async (name, echoed, expected) => {
    const { provider, ask } = await startGateway([bash('ls'), 'Done.'], { model: `openai/${name}` });
    await ask({ stream: true, messages: [user] });
    await ask(followUp(echoed));
    expect([provider.refused, provider.requests[1].body.messages[1]]).toMatchObject([[], expected]);
  });

  it('are sent again without a field that the server does not know, and no later one has it', async () => {
    const script = [bash('ls'), complaint("property 'reasoning' is unsupported"), 'Done.'];
    const { provider, ask } = await startGateway(script, { model: 'openai/gpt-oss-120b' });
    await ask({ messages: [user] });
    expect([(await ask(followUp())).status, (await ask(followUp())).status]).toEqual([200, 200]);
    expect(provider.requests.map(({ text }) => text.includes('"reasoning"'))).toEqual([false, true, false, false]);
  });

  it('lose signed thinking when the agent has edited what came before it', async () => {
    const { provider, ask } = await startGateway([bash('ls'), 'Done.'], { model: 'openai/anthropic/claude-opus-5.5' });
    await ask({ messages: [user] });
    expect((await ask(followUp({}, { role: 'user', content: 'A summary.' }))).status).toBe(200);
    expect([provider.refused.length, provider.requests[1].text.includes('signature')]).toEqual([1, false]);
  });

  it.each([
    ['anthropic/claude-opus-5', {}, { type: 'ephemeral' }],
    ['anthropic/claude-opus-5', { messages: [{ content: [{ cache_control: { type: 'ephemeral' } }] }] }, undefined],
    ['qwen/m', {}, undefined],
  ])('to %s with %j ask a router for the cache with %j', async (name, body, mark) => {
    const { provider, ask } = await startGateway(['Hi'], { model: `openai/${name}` });
    await ask(body);
    expect(provider.requests[0].body.cache_control).toEqual(mark);
  });

  it("have their output limit under the name that OpenAI's reasoning models take, and it is recorded", async () => {
    const { gateway, ask } = await startGateway(['Hi'], { model: 'openai/gpt-5.2' });
    expect((await ask({ max_tokens: 50 })).status).toBe(200);
    expect(gateway.meter.conduct.modelSettings).toEqual({ maxOutputTokens: 50 });
  });

  it("give way to the run's settings, but for a call that only counts tokens or forces a tool", async () => {
    const settings = { reasoningEffort: 'low', maxOutputTokens: 700 };
    const { provider, post } = await startGateway(['Hi'], { model: 'anthropic/m', settings });
    const own = { messages: [], max_tokens: 9000, temperature: 0.2 };
    await post('/v1/messages', { ...own, thinking: { type: 'enabled', budget_tokens: 8000 } });
    await post('/v1/messages', { ...own, tool_choice: { type: 'any' } });
    const common = { model: 'm', messages: [], max_tokens: 700 };
    expect(provider.requests.map(({ body }) => body)).toEqual([
      { ...common, thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
      { ...common, temperature: 0.2, tool_choice: { type: 'any' } },
    ]);
    expect((await post('/v1/messages/count_tokens', { messages: [] })).status).toBe(200);
  });

  it("keep Codex's headers, and none that names an account", async () => {
    const { provider, post } = await startGateway(['Hi']);
    const lite = 'x-openai-internal-codex-responses-lite';
    await post(CHAT, {}, { headers: { [lite]: 'true', 'openai-organization': 'other' } });
    const { headers } = provider.requests[0];
    expect([headers[lite], headers['openai-organization']]).toEqual(['true', undefined]);
  });

  it.each([
    ['openai/gpt-6.1-sol', {}, ['responses', '1050000', '128000']],
    ['anthropic/claude-haiku-4-5', {}, ['messages', '200000', '64000']],
    ['openai/m', {}, ['chat', undefined, undefined]],
    ['openai/m', { contextTokens: 8192, settings: { maxOutputTokens: 512 } }, ['chat', '8192', '512']],
  ])('to %s with %j can be sized by variables', async (model, options, expected) => {
    const told = await (await startGateway([], { model, ...options })).gateway.variables();
    expect([told.LOCKSTEP_PROTOCOL, told.LOCKSTEP_CONTEXT_TOKENS, told.LOCKSTEP_OUTPUT_TOKENS]).toEqual(expected);
  });
});

describe("a provider's complaint", () => {
  const google = (quotaId) => ({
    message: 'You exceeded your current quota, please check your plan and billing details.',
    details: [
      { violations: [{ quotaId }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '34s' },
    ],
  });

  it.each([
    [429, { type: 'insufficient_quota' }, 'quota'],
    [429, { code: 'project_spend_limit_exceeded' }, 'quota'],
    [429, { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } }, 'quota'],
    [429, google('GenerateRequestsPerDayPerProjectPerModel'), 'quota'],
    [429, google('GenerateRequestsPerMinutePerProjectPerModel'), 'outage'],
    [200, { code: 'insufficient_quota' }, 'quota'],
    [200, { code: 429, message: 'Too many tokens, please wait' }, 'outage'],
    [200, { code: 'context_length_exceeded' }, 'context'],
    [403, { message: 'Your account has been flagged' }, 'account'],
  ])('%i %j is a matter of %s', (status, error, cause) => {
    expect(causeOf(status, JSON.stringify(error))).toBe(cause);
  });

  it('is found inside a choice, and what the model wrote is no part of it', () => {
    const choice = { message: { content: 'The context window is full.' }, error: { code: 502 } };
    expect(errorIn({ choices: [choice] })).toBe('{"code":502}');
  });

  it("is waited out for as long as Gemini's RetryInfo says", async () => {
    const [hangUp, waits] = [new AbortController(), []];
    const slowDown = { status: 429, headers: {}, body: { error: google('PerMinute') } };
    const { gateway, post } = await startGateway([slowDown], { onDelay: (_, ms) => hangUp.abort(waits.push(ms)) });
    await expect(post(CHAT, {}, { signal: hangUp.signal })).rejects.toBeDefined();
    await gateway.close({ wait: false });
    expect(waits).toEqual([34_000]);
  });
});

describe('checking a model first', () => {
  const check = async (model, { script = ['OK'], env, settings } = {}) => {
    const [provider, notices] = [await startProvider(script), []];
    await checkModel(endpointOf(model, { ...provider.env, ...env }), settings, (text) => notices.push(text));
    return { calls: provider.requests.length, notices };
  };

  describe.each(['openai/m', 'openai/gpt-6.1-sol', 'anthropic/claude-sonnet-5-5', 'google/m'])('%s', (model) => {
    it('costs nothing when it is listed, and one call when it has settings', async () => {
      expect(await check(model)).toEqual({ calls: 0, notices: [] });
      expect(await check(model, { settings: { reasoningEffort: 'low' } })).toEqual({ calls: 1, notices: [] });
    });

    it('refuses a wrong key, and a wrong name', async () => {
      const env = { OPENAI_API_KEY: 'wrong', ANTHROPIC_API_KEY: 'wrong', GEMINI_API_KEY: 'wrong' };
      await expect(check(model, { env })).rejects.toMatchObject({
        exitCode: 2,
        message: expect.stringContaining('Incorrect API key'),
      });
      await expect(check(model.replace('/', '/no-such-'))).rejects.toThrow('does not exist');
    });
  });

  it('refuses a setting that the model does not take', async () => {
    await expect(check('openai/gpt-6.1-sol', { settings: { temperature: 0 } })).rejects.toThrow(
      /its settings.*temperature/,
    );
  });

  it("names the protocol of a server that has only the other of OpenAI's two", async () => {
    const script = ({ protocol }) => (protocol === 'responses' ? 'OK' : { status: 404 });
    const { notices } = await check('openai/m', { script, settings: { temperature: 0 } });
    expect(notices).toEqual([expect.stringContaining('LOCKSTEP_OPENAI_PROTOCOL=responses')]);
  });

  it('only tells of a provider that is down', async () => {
    const result = await check('openai/m', { script: [{ status: 503 }], settings: { temperature: 0 } });
    expect(result).toEqual({ calls: 1, notices: [expect.stringContaining('could not be checked')] });
  });
});
