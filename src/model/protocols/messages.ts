import {
  count,
  type Fields,
  fields,
  hostedTools,
  keysInUse,
  linkedAttachments,
  list,
  text,
  textOf,
  toolCall,
} from './fields.ts';
import type { Message, Protocol, Reply, Tokens } from './protocol.ts';

const RUN_BY_AGENT = /^(|custom|(bash|text_editor|computer|memory)_\d+|tool_search_tool_\w+)$/;

/** Anthropic's Messages. */
export const messages: Protocol = {
  forbidden: (body) => [
    ...keysInUse(body, ['mcp_servers', 'container']),
    ...hostedTools(body.tools, RUN_BY_AGENT),
    ...linkedAttachments(body.messages),
  ],
  outgoing: (body, model) => ({ ...body, model }),
  conversation: (body) => [{ role: 'system', content: body.system }, ...list(body.messages)].flatMap(messagesOf),
  reply,
};

function messagesOf({ role, content }: Fields): Message[] {
  if (role === 'assistant') return [{ role: 'agent' }];
  return (typeof content === 'string' ? [{ text: content }] : list(content)).map((block: Fields) =>
    block.type === 'tool_result'
      ? { role: 'tool', callId: text(block.tool_use_id), text: textOf(block.content) }
      : { role: role === 'user' ? 'user' : 'system', text: textOf(block) },
  );
}

function reply(events: readonly Fields[]): Reply {
  const whole = events.find((event) => Array.isArray(event.content));
  const blocks = whole ? list(whole.content) : joinBlocks(events);
  // Counts are running totals, and a later event gives only those that changed.
  const counts = events.flatMap((event) => Object.entries(fields(event.usage ?? fields(event.message).usage)));
  return {
    text: blocks.map((block) => text(block.text)).join(''),
    reasoning: blocks.map((block) => text(block.thinking)).join(''),
    calls: blocks
      .filter(({ type }) => type === 'tool_use')
      .map((block) => toolCall(block.id, block.name, block.partial_json || block.input)),
    tokens: tokensOf(Object.fromEntries(counts.filter(([, value]) => typeof value === 'number'))),
    complete:
      whole !== undefined || events.some((event) => event.type === 'message_stop' || fields(event.delta).stop_reason),
  };
}

function joinBlocks(events: readonly Fields[]): Fields[] {
  const blocks = new Map<unknown, Fields>();
  for (const { type, index, content_block, delta } of events) {
    if (type === 'content_block_start') blocks.set(index, { ...fields(content_block) });
    const block = blocks.get(index);
    if (type !== 'content_block_delta' || !block) continue;
    for (const key of ['text', 'thinking', 'partial_json']) block[key] = text(block[key]) + text(fields(delta)[key]);
  }
  return [...blocks.values()];
}

/** Anthropic's `input_tokens` leaves out what was read from the cache and written to it. */
function tokensOf(usage: Fields): Tokens | null {
  if (usage.input_tokens === undefined) return null;
  const cachedTokens = count(usage.cache_read_input_tokens);
  const cacheWriteTokens = count(usage.cache_creation_input_tokens);
  const inputTokens = count(usage.input_tokens) + cachedTokens + cacheWriteTokens;
  return { inputTokens, cachedTokens, cacheWriteTokens, outputTokens: count(usage.output_tokens) };
}
