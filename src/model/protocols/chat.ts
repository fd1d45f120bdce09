import type { ModelSettings } from '../../instance/trial.ts';
import { isOpenAiReasoner } from '../endpoint.ts';
import {
  count,
  defined,
  type Fields,
  fields,
  hostedTools,
  isFields,
  keysInUse,
  linkedAttachments,
  list,
  settingsFrom,
  text,
  textOf,
  toolCall,
} from './fields.ts';
import type { Message, Protocol, Reply, Tokens } from './protocol.ts';

/** How OpenAI and the compatible services switch on search, or another model. */
const OUTSIDE_KEYS = ['web_search_options', 'search_parameters', 'enable_search', 'plugins', 'models'];

/** OpenAI's Chat Completions. */
export const chat: Protocol = {
  forbidden: (body) => [
    ...keysInUse(body, OUTSIDE_KEYS),
    ...hostedTools(body.tools, /^(function|custom|)$/),
    ...linkedAttachments(body.messages),
  ],
  outgoing,
  withSettings,
  settings: ({ reasoning, ...body }) =>
    settingsFrom(
      body.reasoning_effort ?? fields(reasoning).effort ?? fields(reasoning).max_tokens,
      body.temperature,
      body.max_completion_tokens ?? body.max_tokens,
    ),
  conversation: (body) => list(body.messages).map(messageOf),
  reply,
};

function outgoing({ max_tokens: limit, ...body }: Fields, model: string): Fields {
  // OpenRouter caches for Anthropic's models only when it is asked to.
  const cached = /^~?anthropic\//.test(model) && !JSON.stringify(body).includes('"cache_control":');
  return {
    ...(limit !== undefined && { [limitKeyOf(model)]: limit }),
    ...body,
    model,
    ...(cached && { cache_control: { type: 'ephemeral' } }),
    ...(body.stream ? { stream_options: { ...fields(body.stream_options), include_usage: true } } : {}),
  };
}

/** OpenAI's reasoning models refuse the old name, and several other servers know no other. */
function limitKeyOf(model: string): string {
  return isOpenAiReasoner(model) ? 'max_completion_tokens' : 'max_tokens';
}

function withSettings(body: Fields, { reasoningEffort: effort, temperature, maxOutputTokens }: ModelSettings): Fields {
  const unset = { reasoning: undefined, reasoning_effort: undefined };
  return {
    ...body,
    ...defined({ temperature }),
    ...(typeof effort === 'string' && { ...unset, reasoning_effort: effort }),
    ...(typeof effort === 'number' && { ...unset, reasoning: { max_tokens: effort } }),
    ...(maxOutputTokens && { max_completion_tokens: undefined, [limitKeyOf(text(body.model))]: maxOutputTokens }),
  };
}

/** The last chunk of a stream, with the counts and no choice. It can break a client that did not ask for it. */
export function isUnaskedUsage(body: Fields, event: Fields): boolean {
  const isUsage = isFields(event.usage) && Array.isArray(event.choices) && event.choices.length === 0;
  return isUsage && !fields(body.stream_options).include_usage;
}

function messageOf({ role, content, tool_call_id }: Fields): Message {
  if (role === 'assistant') return { role: 'agent' };
  if (role === 'tool') return { role: 'tool', callId: text(tool_call_id), text: textOf(content) };
  return { role: role === 'user' ? 'user' : 'system', text: textOf(content) };
}

function choicesOf(events: readonly Fields[]): Fields[] {
  return events.flatMap((event) => list(event.choices)).filter((choice) => !choice.index);
}

/** The message of a whole answer, or the deltas of a stream. */
export function partsOf(events: readonly Fields[]): Fields[] {
  return choicesOf(events).map((choice) => fields(choice.message ?? choice.delta));
}

function reply(events: readonly Fields[]): Reply {
  const [choices, parts] = [choicesOf(events), partsOf(events)];
  const endings = choices.map((choice) => choice.finish_reason);
  const refused =
    parts.some((part) => part.refusal) || endings.includes('content_filter') || endings.includes('refusal');
  return {
    text: parts.map((part) => textOf(part.content) + text(part.refusal)).join(''),
    reasoning: parts.map((part) => text(part.reasoning_content ?? part.reasoning)).join(''),
    calls: joinCalls(parts.flatMap((part) => list(part.tool_calls))),
    tokens: tokensOf(fields(events.findLast((event) => isFields(event.usage))?.usage)),
    shortfall: refused ? 'refused' : endings.includes('length') ? 'cut-off' : undefined,
    complete: choices.some((choice) => choice.finish_reason || choice.message),
  };
}

/** A stream sends each call in pieces that share an index, and only the first has the id. */
function joinCalls(pieces: readonly Fields[]): Reply['calls'] {
  const calls: { index: unknown; id: unknown; name: string; input: string }[] = [];
  for (const { index, id, function: standard, custom } of pieces) {
    let call = calls.findLast((call) => call.index === index && (id ? call.id === id : index !== undefined));
    if (!call) {
      call = { index, id, name: '', input: '' };
      calls.push(call);
    }
    const piece = fields(standard ?? custom);
    call.name ||= text(piece.name);
    call.input += isFields(piece.arguments) ? JSON.stringify(piece.arguments) : text(piece.arguments ?? piece.input);
  }
  return calls.map(({ id, name, input }) => toolCall(id, name, input));
}

function tokensOf(usage: Fields): Tokens | null {
  if (typeof usage.prompt_tokens !== 'number') return null;
  const details = fields(usage.prompt_tokens_details);
  const inputTokens = count(usage.prompt_tokens);
  return {
    inputTokens,
    cachedTokens: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens),
    cacheWriteTokens: count(details.cache_write_tokens),
    // Some servers count reasoning in the total alone.
    outputTokens: Math.max(count(usage.completion_tokens), count(usage.total_tokens) - inputTokens),
  };
}
