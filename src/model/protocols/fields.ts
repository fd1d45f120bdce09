import type { TrajectoryToolCall } from '../../instance/trajectory.ts';
import type { ModelSettings } from '../../instance/trial.ts';

/** A JSON object from an agent or a provider. These readers give an empty value for whatever has another type. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** Google takes one object for a list of one, so the others are read that way too. */
export function list(value: unknown): Fields[] {
  return (Array.isArray(value) ? value : [value]).filter(isFields);
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function count(value: unknown): number {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : 0;
}

/** Those of the fields that have a value. */
export function defined<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export function settingsFrom(effort: unknown, temperature: unknown, outputLimit: unknown): ModelSettings {
  const number = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
  const reasoningEffort = number(effort) ?? (text(effort).toLowerCase() || undefined);
  return defined({ reasoningEffort, temperature: number(temperature), maxOutputTokens: number(outputLimit) });
}

export function tryJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** Content that is either text or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return list(content)
    .map((part) =>
      typeof part.text === 'string' ? part.text : text(part.refusal) || `[${text(part.type) || 'attachment'}]`,
    )
    .join('\n');
}

/** ATIF wants an object, so arguments that are not one are kept under `input`. */
export function toolCall(id: unknown, name: unknown, input: unknown): TrajectoryToolCall {
  const parsed = typeof input === 'string' ? tryJson(input || '{}') : (input ?? {});
  return { tool_call_id: text(id), function_name: text(name), arguments: isFields(parsed) ? parsed : { input } };
}

/** Those of the keys that the request sets to something. */
export function keysInUse(body: Fields, keys: readonly string[]): string[] {
  return keys.filter((key) => body[key] && !(Array.isArray(body[key]) && body[key].length === 0));
}

/** The types of the tools that the provider would run. A type that we have never heard of counts as one. */
export function hostedTools(tools: unknown, runByAgent: RegExp): string[] {
  return list(tools).flatMap((tool) => [
    ...(runByAgent.test(text(tool.type)) ? [] : [text(tool.type) || 'a tool with no type']),
    ...hostedTools(tool.tools, runByAgent),
  ]);
}

/** An attachment given by its address is fetched by the provider, and could be the upstream change. */
export function linkedAttachments(parts: unknown): string[] {
  return list(parts).flatMap((part) => {
    const file = fields(part.fileData ?? part.file_data ?? part.file);
    const { source, image_url: image, video_url: video } = part;
    const links = [part.file_url, image, ...[source, image, video].map((holder) => fields(holder).url)];
    if ([...links, file.fileUri, file.file_uri, file.file_data].some((link) => /^\s*https?:/i.test(text(link)))) {
      return ['an attachment given by its URL'];
    }
    const inner = [part.content, part.output, part.parts, fields(source).content, fields(part.functionResponse).parts];
    return inner.flatMap(linkedAttachments);
  });
}
