import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { InfrastructureError, InputError } from '../../src/instance/errors.ts';
import { MalformedAnswerError, modelClient } from '../../src/model/client.ts';
import { endpointOf } from '../../src/model/endpoint.ts';
import { REAL_KEY, startProvider } from '../support/provider.ts';

const verdict = z.object({ fair: z.boolean() });
const question = { system: 'Be brief.', prompt: 'Is it fair?' };

describe('asking a model from the host', () => {
  it.each(['openai/org/small', 'anthropic/small', 'google/small'])('gives the text and usage of %s', async (model) => {
    const provider = await startProvider([
      { text: 'Yes.', usage: { inputTokens: 90, cachedTokens: 40, outputTokens: 7 } },
    ]);
    expect(await modelClient(model, provider.env).text(question)).toEqual({ value: 'Yes.', usage: provider.usage });
    expect(provider.requests[0].text).toMatch(/Be brief\./);
  });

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
