import { InputError } from '../instance/errors.ts';
import { proxyFor } from './proxy.ts';

interface ProviderFacts {
  /** The variables that can hold its address and its key. The first that is set wins. */
  urlVariables: readonly [string, ...string[]];
  keyVariables: readonly [string, ...string[]];
  defaultUrl: string;
  /** The version that begins every path. Some people put it in the address, and some do not. */
  version: string;
}

export const PROVIDERS = {
  openai: {
    urlVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    keyVariables: ['OPENAI_API_KEY'],
    defaultUrl: 'https://api.openai.com/v1',
    version: '/v1',
  },
  anthropic: {
    urlVariables: ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_BASE'],
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    defaultUrl: 'https://api.anthropic.com',
    version: '/v1',
  },
  google: {
    urlVariables: ['GOOGLE_GEMINI_BASE_URL', 'GEMINI_BASE_URL', 'GOOGLE_BASE_URL'],
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    defaultUrl: 'https://generativelanguage.googleapis.com',
    version: '/v1beta',
  },
} as const satisfies Record<string, ProviderFacts>;

export type Provider = keyof typeof PROVIDERS;

export interface ModelId {
  provider: Provider;
  name: string;
}

/** Where a model really is. It holds the real key, so it goes into no job, log or file. */
export interface Endpoint extends ModelId {
  /** With the version, and without a final slash. */
  baseUrl: string;
  /** The one in which it takes tools. */
  protocol: 'chat' | 'responses' | 'messages' | 'gemini';
  proxy: string | undefined;
  /** The headers that carry the key. */
  credentials: Record<string, string>;
  key: string | undefined;
  retries: number;
}

/** Enough to speak to a model, and no secret. */
export type ModelHandle = Pick<Endpoint, 'provider' | 'name' | 'protocol'>;

const DEFAULT_RETRIES = 6;

export function parseModel(model: string): ModelId {
  const [, provider = '', name = ''] = /^([^/]+)\/([\w.:@/+=,~[\]-]+)$/.exec(model) ?? [];
  if (Object.hasOwn(PROVIDERS, provider)) return { provider: provider as Provider, name };
  throw new InputError(
    `"${model}" is not a model. Write openai/NAME (for any compatible server), anthropic/NAME or google/NAME.`,
  );
}

/** Reads the address and the key of `PROVIDER/NAME`. A server of one's own needs no key. */
export function endpointOf(model: string, env: NodeJS.ProcessEnv = process.env): Endpoint {
  const id = parseModel(model);
  const facts: ProviderFacts = PROVIDERS[id.provider];
  const address = firstSet(facts.urlVariables, env);
  const key = firstSet(facts.keyVariables, env);
  if (!address && !key) {
    throw new InputError(`${model} needs ${facts.keyVariables[0]}, or ${facts.urlVariables[0]} for your own server.`);
  }
  if (key && !/^[ -~]+$/.test(key.value)) throw new InputError(`${key.name} has a character that no key has.`);
  const url = parseAddress(address ?? { name: '', value: facts.defaultUrl });
  const path = url.pathname.replace(/\/+$/, '');
  // Compatible servers put their API under any path, so an OpenAI address with a path is taken as it is.
  const complete = id.provider === 'openai' ? path !== '' : /\/v\d\w*$/.test(path);
  return {
    ...id,
    baseUrl: `${url.origin}${path}${complete ? '' : facts.version}`,
    protocol: protocolOf(id, url, env),
    proxy: proxyFor(url, env),
    credentials: key ? credentialsOf(id.provider, key) : {},
    key: key?.value,
    retries: retriesFrom(env),
  };
}

/** One of OpenAI's own reasoning models, by its name there. */
export function isOpenAiReasoner(name: string): boolean {
  return /^(ft:)?(gpt-[5-9]|o\d)/.test(name) && !name.includes('-chat');
}

/** Every compatible server has Chat Completions. In it, OpenAI's models since 5.4 cannot both reason and use tools. */
function protocolOf({ provider, name }: ModelId, url: URL, env: NodeJS.ProcessEnv): Endpoint['protocol'] {
  if (provider !== 'openai') return provider === 'anthropic' ? 'messages' : 'gemini';
  const chosen = env.LOCKSTEP_OPENAI_PROTOCOL;
  if (chosen === 'chat' || chosen === 'responses') return chosen;
  if (chosen) throw new InputError('LOCKSTEP_OPENAI_PROTOCOL must be chat or responses.');
  const needsResponses = /^gpt-(5\.[4-9]|[6-9])|-(codex|pro)\b/.test(name);
  return isOpenAiReasoner(name) && (needsResponses || url.hostname.endsWith('api.openai.com')) ? 'responses' : 'chat';
}

/** For what a model wrote. A stand-in key such as "not-needed" is no secret, and could be a word of its code. */
export function redactKey(text: string, { key = '' }: Endpoint): string {
  return key.length < 12 ? text : text.replaceAll(key, '[redacted]');
}

/** For a provider's complaints, which may quote both the key and the address. */
export function redact(text: string, endpoint: Endpoint): string {
  const { key = '', baseUrl } = endpoint;
  return (key.length < 6 ? text : text.replaceAll(key, '[redacted]')).replaceAll(new URL(baseUrl).host, '[provider]');
}

interface Variable {
  name: string;
  value: string;
}

function firstSet(names: readonly string[], env: NodeJS.ProcessEnv): Variable | undefined {
  return names.map((name) => ({ name, value: env[name]?.trim() ?? '' })).find(({ value }) => value !== '');
}

function parseAddress({ name, value }: Variable): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError(`${name} must be an http:// or https:// address, with no password and no query.`);
  }
  return url;
}

function credentialsOf(provider: Provider, key: Variable): Record<string, string> {
  if (provider === 'google') return { 'x-goog-api-key': key.value };
  return key.name === 'ANTHROPIC_API_KEY' ? { 'x-api-key': key.value } : { authorization: `Bearer ${key.value}` };
}

function retriesFrom({ LOCKSTEP_MODEL_RETRIES: text }: NodeJS.ProcessEnv): number {
  if (!text) return DEFAULT_RETRIES;
  if (!/^\d{1,3}$/.test(text)) throw new InputError('LOCKSTEP_MODEL_RETRIES must be a whole number.');
  return Number(text);
}
