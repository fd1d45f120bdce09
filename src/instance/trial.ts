import { z } from 'zod';
import { setAsideSchema } from './evaluation.ts';
import { failureSchema } from './failure.ts';

const STOP_REASONS = [
  'finished',
  'crashed',
  'time-limit',
  'step-limit',
  'cost-limit',
  'context-limit',
  'output-limit',
  'refused',
] as const;

/** What is left out is the agent's choice, or else the provider's. */
const modelSettingsSchema = z.object({
  /** A level, or a budget in tokens. */
  reasoningEffort: z.union([z.string(), z.number()]).optional(),
  temperature: z.number().optional(),
  maxOutputTokens: z.number().optional(),
});

/** `inputTokens` includes `cachedTokens`, and `outputTokens` includes reasoning. */
const usageSchema = z.object({ inputTokens: z.number(), cachedTokens: z.number(), outputTokens: z.number() });

export const trialKeySchema = z.object({
  /** The trial's folder name. */
  id: z.string(),
  instance: z.string(),
  agent: z.string(),
  attempt: z.number().int().positive(),
  /** In single-side mode, the one repository that the agent had to change. */
  side: z.string().nullable(),
});

/** What an agent's turn cost. Null stands for unknown, never for zero. */
const effortSchema = z.object({
  model: z.string().nullable(),
  usage: usageSchema.nullable(),
  steps: z.number().nullable(),
  costUsd: z.number().nullable(),
  stopReason: z.enum(STOP_REASONS).nullable(),
  /** Those that most of its calls were sent with, whoever chose them. */
  modelSettings: modelSettingsSchema.optional(),
  /** Calls that the model, or its provider's filter, declined to answer. */
  refusals: z.number().optional(),
  /** Answers that were cut off at the output limit. */
  cutOffs: z.number().optional(),
  /** By phase. */
  seconds: z.record(z.string(), z.number()),
});

export const trialSchema = z.object({
  format: z.literal(1),
  ...trialKeySchema.shape,
  status: z.enum(['resolved', 'unresolved', 'error', 'pending']),
  /** The share of target and guard tests passed. Null unless the trial was scored. */
  score: z.number().nullable(),
  /** For an agent that works in rounds: the score after each, of which the last is `score`. Null until graded. */
  rounds: z.array(z.number().nullable()).optional(),
  failure: failureSchema.nullable(),
  error: z.string().nullable(),
  /** Repositories with an edit that counted. */
  touched: z.array(z.string()),
  setAside: z.array(setAsideSchema),
  /** Worth a look, whatever the status. */
  flags: z.array(
    z.enum([
      'edited-protected-paths',
      'fewer-repositories',
      'opened-access',
      'agent-has-copy',
      'forged-report',
      'outside-agent',
    ]),
  ),
  /** The variables and the hosts that the agent was given beyond its model. */
  opened: z.object({ env: z.array(z.string()), hosts: z.array(z.string()) }).optional(),
  /** Spent on earlier turns that an error, an interrupt or the run's cap ended. It counts towards that cap. */
  abandonedCostUsd: z.number().optional(),
  ...effortSchema.shape,
});

export type StopReason = (typeof STOP_REASONS)[number];
export type ModelSettings = z.output<typeof modelSettingsSchema>;
export type Usage = z.output<typeof usageSchema>;
export type TrialKey = z.output<typeof trialKeySchema>;
export type Effort = z.output<typeof effortSchema>;
export type Trial = z.output<typeof trialSchema>;

export const UNKNOWN_EFFORT: Effort = {
  model: null,
  usage: null,
  steps: null,
  costUsd: null,
  stopReason: null,
  seconds: {},
};

export function pendingTrial(key: TrialKey): Trial {
  return {
    format: 1,
    ...key,
    status: 'pending',
    score: null,
    failure: null,
    error: null,
    touched: [],
    setAside: [],
    flags: [],
    ...UNKNOWN_EFFORT,
  };
}

export function isScored(trial: Pick<Trial, 'status'>): boolean {
  return trial.status === 'resolved' || trial.status === 'unresolved';
}
