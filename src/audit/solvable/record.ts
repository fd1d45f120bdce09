import { z } from 'zod';

const cause = { tests: z.array(z.string()), reason: z.string(), reviewer: z.string() };

/** Why some tests of one trial failed, and what, if anything, demands what they check. */
export const causeSchema = z.discriminatedUnion('verdict', [
  z.object({ verdict: z.literal('stated'), quote: z.string(), ...cause }),
  /** `file` is from $WORKSPACE, at the base. */
  z.object({ verdict: z.literal('determined'), file: z.string(), quote: z.string(), ...cause }),
  /** `sentence` would make the task fair. `waive` proposes to waive the tests. */
  z.object({ verdict: z.literal('unfair'), sentence: z.string().optional(), waive: z.boolean().optional(), ...cause }),
]);

const findingSchema = z.object({
  kind: z.enum(['unfair', 'fewer-repositories', 'unreviewed', 'unconfirmed']),
  severity: z.enum(['fault', 'note']),
  /** A sentence that stands alone. */
  text: z.string(),
  /** As `<run>/<id>`. */
  trial: z.string(),
  tests: z.array(z.string()).optional(),
});

export const solvableSchema = z.object({
  ok: z.boolean().nullable(),
  basis: z.enum(['unfair', 'solved', 'reviewed', 'untried', 'unreviewed']),
  findings: z.array(findingSchema),
  /** Those that count, scored on the tests that are graded now. */
  trials: z.array(
    z.object({ trial: z.string(), agent: z.string(), resolved: z.boolean(), causes: z.array(causeSchema) }),
  ),
  /** Why the trials could not be scored. */
  unchecked: z.string().optional(),
});

export type Cause = z.output<typeof causeSchema>;
export type Solvable = z.output<typeof solvableSchema>;

export const untried = (): Solvable => ({ ok: null, basis: 'untried', findings: [], trials: [] });
