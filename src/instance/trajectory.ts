import { z } from 'zod';

/** The oldest version that has all we write, so that older readers accept it. Every 1.x is read. */
export const ATIF_VERSION = 'ATIF-v1.7';

const extra = z.record(z.string(), z.unknown()).nullish();
const count = z.number().nullish();
const contentSchema = z.union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().nullish() }))]);

const toolCallSchema = z.object({
  tool_call_id: z.string(),
  function_name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
});

const stepSchema = z.object({
  /** From 1, with no gaps. */
  step_id: z.number().int().positive(),
  timestamp: z.string().nullish(),
  source: z.enum(['system', 'user', 'agent']),
  model_name: z.string().nullish(),
  reasoning_effort: z.union([z.string(), z.number()]).nullish(),
  message: contentSchema,
  reasoning_content: z.string().nullish(),
  tool_calls: z.array(toolCallSchema).nullish(),
  /** What this step's tool calls gave. */
  observation: z
    .object({ results: z.array(z.object({ source_call_id: z.string().nullish(), content: contentSchema.nullish() })) })
    .nullish(),
  /** `prompt_tokens` includes the cached ones, and `completion_tokens` includes reasoning. */
  metrics: z
    .object({ prompt_tokens: count, cached_tokens: count, completion_tokens: count, cost_usd: count, extra })
    .nullish(),
  extra,
});

/** The Agent Trajectory Interchange Format. It carries its version in `schema_version`. */
export const trajectorySchema = z.object({
  schema_version: z.string().regex(/^ATIF-v1\.\d+$/),
  session_id: z.string().nullish(),
  agent: z.object({ name: z.string(), version: z.string(), model_name: z.string().nullish(), extra }),
  steps: z.array(stepSchema),
  notes: z.string().nullish(),
  final_metrics: z
    .object({
      total_prompt_tokens: count,
      total_cached_tokens: count,
      total_completion_tokens: count,
      total_cost_usd: count,
      total_steps: count,
    })
    .nullish(),
  extra,
});

export type Trajectory = z.output<typeof trajectorySchema>;
export type TrajectoryStep = z.output<typeof stepSchema>;
export type TrajectoryToolCall = z.output<typeof toolCallSchema>;

/** A message or a tool's result as text. A part that is not text is shown by its type. */
export function contentText(content: z.output<typeof contentSchema> | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => part.text ?? `[${part.type}]`).join('\n');
}
