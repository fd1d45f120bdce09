import type { ModelSettings } from '../../instance/trial.ts';
import {
  count,
  defined,
  type Fields,
  fields,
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

const REFUSED = /SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED_CONTENT|SPII/;

/** Google's generateContent. The model is named in the path, and every key has two spellings. */
export const gemini: Protocol = {
  forbidden: (body) => [
    ...keysInUse(body, ['cachedContent', 'cached_content']),
    ...list(body.tools)
      .flatMap((tool) => Object.keys(tool).filter((key) => tool[key] !== null))
      .filter((key) => !/^(functionDeclarations|function_declarations)$/.test(key)),
    ...linkedAttachments([...list(body.contents), systemOf(body)]),
  ],
  outgoing: ({ model: _inPath, ...body }) => body,
  withSettings,
  settings(body) {
    const { thinkingConfig, temperature, maxOutputTokens } = configOf(body);
    const { thinkingLevel, thinkingBudget: budget } = inCamelCase(thinkingConfig);
    // A budget of -1 leaves it to the model.
    const effort = thinkingLevel ?? (budget === 0 ? 'none' : count(budget) || undefined);
    return settingsFrom(effort, temperature, maxOutputTokens);
  },
  conversation: (body) => [
    { role: 'system', text: textOf(systemOf(body).parts) },
    ...list(body.contents).flatMap(messagesOf),
  ],
  reply,
};

function inCamelCase(object: unknown): Fields {
  const spell = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(fields(object)).map(([key, value]) => [spell(key), value]));
}

function configOf(body: Fields): Fields {
  return inCamelCase(body.generationConfig ?? body.generation_config);
}

function withSettings(body: Fields, { reasoningEffort: effort, temperature, maxOutputTokens }: ModelSettings): Fields {
  const config = configOf(body);
  const budget = effort === 'none' ? 0 : effort;
  // A request may have a level or a budget, and never both.
  const thinking = typeof budget === 'string' ? { thinkingLevel: budget.toUpperCase() } : { thinkingBudget: budget };
  const includeThoughts = budget === 0 ? undefined : inCamelCase(config.thinkingConfig).includeThoughts;
  const thinkingConfig = effort === undefined ? undefined : { includeThoughts, ...thinking };
  const chosen = defined({ thinkingConfig, temperature, maxOutputTokens });
  if (Object.keys(chosen).length === 0) return body;
  return { ...body, generation_config: undefined, generationConfig: { ...config, ...chosen } };
}

function systemOf(body: Fields): Fields {
  return fields(body.systemInstruction ?? body.system_instruction);
}

function messagesOf({ role, parts }: Fields): Message[] {
  if (role === 'model') return [{ role: 'agent' }];
  return list(parts).map((part) => {
    const result = part.functionResponse ?? part.function_response;
    if (!isFields(result)) return { role: 'user', text: textOf(part) };
    const { output, content } = fields(result.response);
    const shown = text(output ?? content) || JSON.stringify(result.response ?? null);
    return { role: 'tool', callId: text(result.id), name: text(result.name), text: shown };
  });
}

function reply(events: readonly Fields[]): Reply {
  const candidates = events.flatMap((event) => list(event.candidates)).filter((candidate) => !candidate.index);
  const parts = candidates.flatMap((candidate) => list(fields(candidate.content).parts));
  const blocked = events.some((event) => fields(event.promptFeedback).blockReason);
  const ending = text(candidates.findLast((candidate) => candidate.finishReason)?.finishReason);
  const isCutOff = ending === 'MAX_TOKENS' || ending === 'CONTINUATION';
  return {
    text: parts.map((part) => (part.thought ? '' : text(part.text))).join(''),
    reasoning: parts.map((part) => (part.thought ? text(part.text) : '')).join(''),
    calls: parts.flatMap((part) => list(part.functionCall)).map(({ id, name, args }) => toolCall(id, name, args)),
    tokens: tokensOf(Object.assign({}, ...events.map((event) => fields(event.usageMetadata)))),
    shortfall: blocked || REFUSED.test(ending) ? 'refused' : isCutOff ? 'cut-off' : undefined,
    complete: blocked || ending !== '',
  };
}

function tokensOf(usage: Fields): Tokens | null {
  if (typeof usage.promptTokenCount !== 'number') return null;
  return {
    inputTokens: count(usage.promptTokenCount) + count(usage.toolUsePromptTokenCount),
    cachedTokens: count(usage.cachedContentTokenCount),
    cacheWriteTokens: 0,
    outputTokens: count(usage.candidatesTokenCount) + count(usage.thoughtsTokenCount),
  };
}
