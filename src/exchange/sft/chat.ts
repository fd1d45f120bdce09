import { z } from 'zod';
import { contentText, type Trajectory, type TrajectoryStep } from '../../instance/trajectory.ts';

/** In the form that chat templates take: a tool call's arguments are an object, not text. */
const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  reasoning_content: z.string().optional(),
  tool_calls: z
    .array(
      z.object({
        id: z.string(),
        type: z.literal('function'),
        function: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }),
      }),
    )
    .optional(),
  tool_call_id: z.string().optional(),
  name: z.string().optional(),
});

const toolSchema = z.object({
  type: z.literal('function'),
  function: z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
});

export const conversationSchema = z.object({
  format: z.literal(1),
  instance: z.string(),
  agent: z.string(),
  attempt: z.number(),
  model: z.string().nullable(),
  score: z.number().nullable(),
  difficulty: z.number(),
  messages: z.array(messageSchema),
  tools: z.array(toolSchema),
});

export type Conversation = z.output<typeof conversationSchema>;
type ChatMessage = z.output<typeof messageSchema>;
type ChatTool = z.output<typeof toolSchema>;

/**
 * One conversation, as strict chat templates want it: a system message only at the start, no two user messages in a
 * row, a result for every call, and nothing after the model's last turn.
 */
export function messagesOf({ steps }: Pick<Trajectory, 'steps'>): ChatMessage[] {
  const messages: ChatMessage[] = [];
  let waiting: TrajectoryStep[] = [];
  for (const step of steps) {
    if (step.source !== 'agent') {
      waiting.push(step);
      continue;
    }
    const turn = turnOf(step);
    const told = (wanted: boolean): string =>
      waiting
        .filter(({ source }) => (source === 'system' && messages.length === 0) === wanted)
        .map(({ message }) => contentText(message))
        .join('\n\n');
    const prompts = [{ role: 'system', content: told(true) } as const, { role: 'user', content: told(false) } as const];
    if (turn.length > 0) messages.push(...prompts.filter(({ content }) => content), ...turn);
    // A call that got no result ends a side conversation, such as ace's tester's, and what it was asked goes with it.
    if (turn.length > 0 || (step.tool_calls?.length && messages.length > 0)) waiting = [];
  }
  return messages;
}

function turnOf(step: TrajectoryStep): ChatMessage[] {
  const content = contentText(step.message);
  const calls = step.tool_calls ?? [];
  if (!isAnswered(step)) return [];
  if (calls.length === 0 && !content) return [];
  const reply: ChatMessage = { role: 'assistant', content };
  if (step.reasoning_content) reply.reasoning_content = step.reasoning_content;
  if (calls.length > 0) {
    reply.tool_calls = calls.map((call) => ({
      id: call.tool_call_id,
      type: 'function',
      function: { name: call.function_name, arguments: call.arguments },
    }));
  }
  const results = calls.map(({ tool_call_id, function_name: name }): ChatMessage => {
    return { role: 'tool', tool_call_id, name, content: resultOf(step, tool_call_id) ?? '' };
  });
  return [reply, ...results];
}

function resultOf({ observation }: TrajectoryStep, id: string): string | undefined {
  const result = observation?.results.find(({ source_call_id }) => source_call_id === id);
  return result && contentText(result.content);
}

function isAnswered(step: TrajectoryStep): boolean {
  return (step.tool_calls ?? []).every(({ tool_call_id }) => resultOf(step, tool_call_id) !== undefined);
}

/** A trajectory does not hold the tools' schemas, so they are told from the calls. */
export function toolsOf(messages: readonly ChatMessage[]): ChatTool[] {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function));
  return [...new Set(calls.map(({ name }) => name))].map((name) => {
    const given = calls.filter((call) => call.name === name).map((call) => call.arguments);
    const entries = given.flatMap(Object.entries).map(([key, value]) => [key, { type: typeOf(value) }]);
    const properties = Object.fromEntries(entries);
    const required = Object.keys(properties).filter((key) => given.every((each) => Object.hasOwn(each, key)));
    return {
      type: 'function',
      function: { name, description: '', parameters: { type: 'object', properties, required } },
    };
  });
}

function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

/** Each path in a value with the type that a loader would infer there, and the set of keys of each object. */
export function shapesOf(value: unknown, at = ''): string[] {
  if (Array.isArray(value)) return [`${at} array`, ...new Set(value.flatMap((item) => shapesOf(item, `${at}[]`)))];
  if (typeof value !== 'object' || value === null)
    return [`${at} ${Number.isInteger(value) ? 'integer' : typeOf(value)}`];
  const inner = Object.entries(value).flatMap(([key, each]) => shapesOf(each, `${at}.${key}`));
  return [`${at} {${Object.keys(value).sort()}}`, ...inner];
}
