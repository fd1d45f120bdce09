import {
  count,
  type Fields,
  fields,
  hostedTools,
  isFields,
  keysInUse,
  linkedAttachments,
  list,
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
  outgoing: (body, model) => ({
    ...body,
    model,
    ...(body.stream ? { stream_options: { ...fields(body.stream_options), include_usage: true } } : {}),
  }),
  conversation: (body) => list(body.messages).map(messageOf),
  reply,
};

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

function reply(events: readonly Fields[]): Reply {
  const choices = events.flatMap((event) => list(event.choices)).filter((choice) => !choice.index);
  const parts = choices.map((choice) => fields(choice.message ?? choice.delta));
  return {
    text: parts.map((part) => textOf(part.content)).join(''),
    reasoning: parts.map((part) => text(part.reasoning_content ?? part.reasoning)).join(''),
    calls: joinCalls(parts.flatMap((part) => list(part.tool_calls))),
    tokens: tokensOf(fields(events.findLast((event) => isFields(event.usage))?.usage)),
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
