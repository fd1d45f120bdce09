import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { InfrastructureError, InputError } from '../../src/instance/errors.ts';
import { Allowance } from '../../src/model/allowance.ts';
import { MalformedAnswerError, modelClient } from '../../src/model/client.ts';
import { endpointOf } from '../../src/model/endpoint.ts';
import { REAL_KEY, startProvider } from '../support/provider.ts';

const verdict = z.object({ fair: z.boolean() });
const question = { system: 'Be brief.', prompt: 'Is it fair?' };

describe('asking a model from the host', () => {
  it.each(['openai/org/small', 'anthropic/small', 'google/small', 'openai/gpt-6.1-sol'])(
    'gives the text and usage of %s',
    async (model) => {
      const provider = await startProvider([
        { text: 'Yes.', usage: { inputTokens: 90, cachedTokens: 40, outputTokens: 7 } },
      ]);
      expect(await modelClient(model, provider.env).text(question)).toEqual({ value: 'Yes.', usage: provider.usage });
      expect(provider.requests[0].text).toMatch(/Be brief\./);
    },
  );

  it('tries again after a 429 and a 5xx', async () => {
    const provider = await startProvider([{ status: 429 }, { status: 503 }, 'Yes.']);
    expect((await modelClient('openai/m', provider.env).text(question)).value).toBe('Yes.');
    expect(provider.requests).toHaveLength(3);
  });

  it.each([
    [500, 7],
    [400, 1],
  ])('reports a lasting %i after %i tries, without the key', async (status, tries) => {
    const provider = await startProvider([{ status, body: { error: `bad ${REAL_KEY}` } }]);
    const error = await modelClient('openai/m', provider.env)
      .text(question)
      .catch((error) => error);
    expect(error).toBeInstanceOf(InfrastructureError);
    expect(error.message).toContain(`HTTP ${status} {"error":"bad [redacted]"}`);
    expect(provider.requests).toHaveLength(tries);
  });

  it.each(['{"fair":true}', 'Sure:\n```json\n{"fair":true}\n```', '<think>{a}</think>See [1]: {"fair":true}.'])(
    'finds the JSON in %j',
    async (text) => {
      const provider = await startProvider([text]);
      expect((await modelClient('openai/m', provider.env).json(question, verdict)).value).toEqual({ fair: true });
    },
  );

  it('tells the model what was wrong, and counts every try', async () => {
    const provider = await startProvider(['no', '{"fair":"yes"}', '{"fair":false}']);
    const answer = await modelClient('openai/m', provider.env).json(question, verdict);
    expect(answer).toEqual({ value: { fair: false }, usage: provider.usage });
    expect(provider.requests[2].body.messages.at(-1).content).toContain('fair: Invalid input');
  });

  it('takes no part of an answer that failed, was cut off or was refused', async () => {
    const partial = (ending) => ({ text: '{"fair":true}', ending });
    const script = [partial('failed'), partial('cut-off'), '{"fair":false}', partial('refused')];
    const client = modelClient('openai/m', (await startProvider(script)).env);
    expect((await client.json(question, verdict)).value).toEqual({ fair: false });
    await expect(client.text(question)).rejects.toThrow('it refused');
  });

  it('stops when its allowance is spent', async () => {
    const provider = await startProvider(['Yes.']);
    const client = modelClient('openai/m', provider.env, { allowance: new Allowance(1.5), tariff: () => 1 });
    await client.text(question);
    await client.text(question);
    await expect(client.text(question)).rejects.toThrow('$2 is spent, of a cap of $1.5');
    expect(provider.answered).toBe(2);
  });

  it('gives a typed failure when no answer fits', async () => {
    const provider = await startProvider(['no']);
    await expect(modelClient('openai/m', provider.env).json(question, verdict)).rejects.toThrow(MalformedAnswerError);
    expect(provider.requests).toHaveLength(3);
  });
});

describe('finding a model', () => {
  it.each([
    ['openai/m', { OPENAI_BASE_URL: 'http://localhost:1' }, 'http://localhost:1/v1'],
    ['openai/m', { OPENAI_BASE_URL: 'http://localhost:1/api/openai/' }, 'http://localhost:1/api/openai'],
    ['anthropic/m', { ANTHROPIC_BASE_URL: 'http://localhost:1/v1/' }, 'http://localhost:1/v1'],
    ['anthropic/m', { ANTHROPIC_BASE_URL: 'http://localhost:1/claude' }, 'http://localhost:1/claude/v1'],
    ['google/m', { GOOGLE_GEMINI_BASE_URL: ' http://localhost:1\r' }, 'http://localhost:1/v1beta'],
  ])('completes the address of %s from %j', (model, env, baseUrl) => {
    expect(endpointOf(model, env).baseUrl).toBe(baseUrl);
  });

  it.each([
    ['gpt-6.1-sol', { OPENAI_BASE_URL: 'http://localhost:1' }, 'responses'],
    ['gpt-5.2', { OPENAI_BASE_URL: 'http://localhost:1' }, 'chat'],
    ['gpt-5.2', {}, 'responses'],
    ['gpt-4.1', {}, 'chat'],
    ['deepseek-v4-pro', { OPENAI_BASE_URL: 'http://localhost:1' }, 'chat'],
    ['gpt-6.1-sol', { LOCKSTEP_OPENAI_PROTOCOL: 'chat' }, 'chat'],
  ])('speaks to %s with %j in %s', (name, env, protocol) => {
    expect(endpointOf(`openai/${name}`, { OPENAI_API_KEY: 'key', ...env }).protocol).toBe(protocol);
  });

  it.each([
    ['gpt-5', {}, /Write openai\/NAME/],
    ['constructor/x', {}, /is not a model/],
    ['anthropic/m', {}, /needs ANTHROPIC_API_KEY/],
    ['openai/m', { OPENAI_BASE_URL: 'localhost:8080' }, /OPENAI_BASE_URL must be/],
    ['openai/m', { OPENAI_API_KEY: 'a\nb' }, /OPENAI_API_KEY has a character/],
  ])('refuses %s with %j', (model, env, message) => {
    expect(() => endpointOf(model, env)).toThrow(InputError);
    expect(() => endpointOf(model, env)).toThrow(message);
  });
});
