import { z } from 'zod';

export const FAILURE_MODES = [
  'invalid-patch',
  'no-change',
  'missed-repository',
  'broken-build',
  'compatibility-regression',
  'cross-repo-inconsistency',
  'incomplete-implementation',
] as const;

export const evidenceSchema = z.object({
  kind: z.string(),
  /** A sentence that stands alone. */
  text: z.string(),
  repo: z.string().optional(),
  file: z.string().optional(),
  line: z.number().optional(),
  test: z.string().optional(),
});

export const failureSchema = z.object({
  mode: z.enum(FAILURE_MODES),
  basis: z.enum(['executed', 'heuristic', 'model']),
  blame: z.array(z.string()),
  blameAlternatives: z.array(z.array(z.string())),
  evidence: z.array(evidenceSchema),
});

export type FailureMode = (typeof FAILURE_MODES)[number];
export type Evidence = z.output<typeof evidenceSchema>;
export type Failure = z.output<typeof failureSchema>;
