import {
  count,
  type Fields,
  fields,
  isFields,
  keysInUse,
  linkedAttachments,
  list,
  text,
  textOf,
  toolCall,
} from './fields.ts';
import type { Message, Protocol, Reply, Tokens } from './protocol.ts';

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
  conversation: (body) => [
    { role: 'system', text: textOf(systemOf(body).parts) },
    ...list(body.contents).flatMap(messagesOf),
  ],
  reply,
};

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
  return {
    text: parts.map((part) => (part.thought ? '' : text(part.text))).join(''),
    reasoning: parts.map((part) => (part.thought ? text(part.text) : '')).join(''),
    calls: parts.flatMap((part) => list(part.functionCall)).map(({ id, name, args }) => toolCall(id, name, args)),
    tokens: tokensOf(Object.assign({}, ...events.map((event) => fields(event.usageMetadata)))),
    complete: blocked || candidates.some((candidate) => candidate.finishReason),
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
