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

const RUN_BY_AGENT = /^(function|custom|namespace|tool_search|local_shell|shell|apply_patch|computer(_use_preview)?)$/;

/** OpenAI's Responses. */
export const responses: Protocol = {
  forbidden(body) {
    const tools = [...list(body.tools), ...list(body.input).flatMap((item) => list(item.tools))];
    const hostedShell = tools.some(({ environment }) => (fields(environment).type ?? 'local') !== 'local');
    return [
      // A stored prompt can hold tools, and a background response would be read past the meter.
      ...keysInUse(body, ['prompt', 'background', 'plugins', 'models']),
      ...hostedTools(tools, RUN_BY_AGENT),
      ...(hostedShell ? ['a hosted shell'] : []),
      ...linkedAttachments(body.input),
    ];
  },
  outgoing: (body, model) => ({ ...body, model }),
  withSettings,
  settings: ({ reasoning, temperature, max_output_tokens: limit }) =>
    settingsFrom(fields(reasoning).effort ?? fields(reasoning).max_tokens, temperature, limit),
  conversation: ({ instructions, input }) => [
    { role: 'system', text: text(instructions) },
    ...(typeof input === 'string' ? [{ role: 'user' as const, text: input }] : list(input).map(messageOf)),
  ],
  reply,
};

function withSettings(body: Fields, { reasoningEffort: effort, temperature, maxOutputTokens }: ModelSettings): Fields {
  const asked = typeof effort === 'number' ? { effort: undefined, max_tokens: effort } : { effort };
  const reasoning = effort === undefined ? undefined : { ...fields(body.reasoning), ...asked };
  return { ...body, ...defined({ reasoning, temperature, max_output_tokens: maxOutputTokens }) };
}

function messageOf({ type, role, content, call_id, output }: Fields): Message {
  if (text(type).endsWith('_output')) return { role: 'tool', callId: text(call_id), text: textOf(output) };
  if (role === undefined || role === 'assistant') return { role: 'agent' };
  return { role: role === 'user' ? 'user' : 'system', text: textOf(content) };
}

function reply(events: readonly Fields[]): Reply {
  const last = events.findLast(
    ({ type }) => type === undefined || /^response\.(completed|incomplete)$/.test(text(type)),
  );
  const response = fields(last?.response ?? last);
  const streamed = events.filter(({ type }) => type === 'response.output_item.done').map(({ item }) => fields(item));
  const items = streamed.length > 0 ? streamed : list(response.output);
  const joined = (type: string, key: string): string =>
    items.flatMap((item) => (item.type === type ? [textOf(item[key])] : [])).join('\n');
  const { reason } = fields(response.incomplete_details);
  const refused = reason === 'content_filter' || items.some((item) => list(item.content).some((part) => part.refusal));
  return {
    text: joined('message', 'content'),
    reasoning: joined('reasoning', 'summary'),
    calls: items
      .filter(({ type }) => text(type).endsWith('_call'))
      .map((item) =>
        toolCall(item.call_id, item.name ?? item.type, item.arguments ?? item.input ?? item.action ?? item.operation),
      ),
    tokens: tokensOf(fields(response.usage)),
    shortfall: refused ? 'refused' : response.status === 'incomplete' ? 'cut-off' : undefined,
    complete: last !== undefined && (last.type !== undefined || Array.isArray(last.output)),
  };
}

function tokensOf(usage: Fields): Tokens | null {
  if (typeof usage.input_tokens !== 'number') return null;
  const details = fields(usage.input_tokens_details);
  return {
    inputTokens: count(usage.input_tokens),
    cachedTokens: count(details.cached_tokens),
    cacheWriteTokens: count(details.cache_write_tokens),
    outputTokens: count(usage.output_tokens),
  };
}
