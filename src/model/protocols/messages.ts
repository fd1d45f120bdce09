import type { ModelSettings } from '../../instance/trial.ts';
import {
  count,
  defined,
  type Fields,
  fields,
  hostedTools,
  keysInUse,
  linkedAttachments,
  list,
  settingsFrom,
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
  withSettings,
  settings(body) {
    const { type, budget_tokens: budget } = fields(body.thinking);
    const effort = type === 'disabled' ? 'none' : (budget ?? fields(body.output_config).effort);
    return settingsFrom(effort, body.temperature, body.max_tokens);
  },
  conversation: (body) => [{ role: 'system', content: body.system }, ...list(body.messages)].flatMap(messagesOf),
  reply,
};

function withSettings(body: Fields, { reasoningEffort, temperature, maxOutputTokens }: ModelSettings): Fields {
  return { ...body, ...thinkingAt(reasoningEffort, body), ...defined({ temperature, max_tokens: maxOutputTokens }) };
}

function thinkingAt(effort: ModelSettings['reasoningEffort'], body: Fields): Fields {
  // A call that forces a tool cannot think.
  if (effort === undefined || /^(any|tool)$/.test(text(fields(body.tool_choice).type))) return {};
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  // Nor can one that thinks have the agent's sampling.
  const unset = { temperature: undefined, top_k: undefined, top_p: undefined };
  const shown = defined({ display: fields(body.thinking).display });
  if (typeof effort === 'string') {
    return {
      ...unset,
      thinking: { type: 'adaptive', ...shown },
      output_config: { ...fields(body.output_config), effort },
    };
  }
  const limit = count(body.max_tokens);
  const thinking = { type: 'enabled', budget_tokens: effort, ...shown };
  return { ...unset, thinking, max_tokens: limit > effort ? limit : limit + effort };
}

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
  const ending = events.map((event) => text(event.stop_reason ?? fields(event.delta).stop_reason)).findLast(Boolean);
  const isCutOff = ending === 'max_tokens' || ending === 'model_context_window_exceeded';
  return {
    text: blocks.map((block) => text(block.text)).join(''),
    reasoning: blocks.map((block) => text(block.thinking)).join(''),
    calls: blocks
      .filter(({ type }) => type === 'tool_use')
      .map((block) => toolCall(block.id, block.name, block.partial_json || block.input)),
    tokens: tokensOf(Object.fromEntries(counts.filter(([, value]) => typeof value === 'number'))),
    shortfall: ending === 'refusal' ? 'refused' : isCutOff ? 'cut-off' : undefined,
    complete: whole !== undefined || ending !== undefined || events.some((event) => event.type === 'message_stop'),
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
