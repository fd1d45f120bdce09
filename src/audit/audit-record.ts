import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { readJsonIfPresent } from '../store/input.ts';
import { solvableSchema, untried } from './solvable/record.ts';

/** Those that an instance's own files decide. `solvable` needs trials too. */
export const PROPERTIES = ['clarity', 'coverage'] as const;
export const LABELS = ['ok', 'fault'] as const;

/** Raise it when the same instance could get other findings. */
export const CHECKS_VERSION = 4;

const findingSchema = z.object({
  kind: z.string(),
  /** A fault fails the check. A note is worth reading, and does not. */
  severity: z.enum(['fault', 'note']),
  /** A sentence that stands alone. */
  text: z.string(),
  identifier: z.string().optional(),
  repo: z.string().optional(),
  file: z.string(),
  line: z.number().optional(),
  /** The id of a graded test that showed it. */
  test: z.string().optional(),
});

const judgementSchema = z.object({
  model: z.string(),
  label: z.enum([...LABELS, 'unjudged']),
  reason: z.string(),
  /** The lessons that the judge says it used. */
  experiences: z.array(z.object({ id: z.string(), lesson: z.string() })),
});

const propertySchema = z.object({
  /** False if the checks or the judge found a fault. Otherwise null if either gave no answer. */
  ok: z.boolean().nullable(),
  findings: z.array(findingSchema),
  /** Why the checks were not run, or not to their end. */
  unchecked: z.string().optional(),
  /** Variants of the reference that were evaluated, of those that could have been. */
  tried: z.record(z.string(), z.object({ evaluated: z.number(), of: z.number() })).optional(),
  judge: judgementSchema.optional(),
});

export const auditSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  digest: z.string(),
  checks: z.number(),
  clarity: propertySchema,
  coverage: propertySchema,
  solvable: solvableSchema.default(untried),
});

export type Property = (typeof PROPERTIES)[number];
export type Label = (typeof LABELS)[number];
export type Finding = z.output<typeof findingSchema>;
export type Judgement = z.output<typeof judgementSchema>;
export type PropertyAudit = z.output<typeof propertySchema>;
export type Checked = Omit<PropertyAudit, 'ok' | 'judge'>;
export type Audit = z.output<typeof auditSchema>;

export const AUDIT_FILE = 'audit.json';

/** What the checks alone say. */
export function labelOfChecks({ findings, unchecked }: Checked): Label | 'unjudged' {
  if (findings.some(({ severity }) => severity === 'fault')) return 'fault';
  return unchecked === undefined ? 'ok' : 'unjudged';
}

export function conclude(checked: Checked, judge?: Judgement): PropertyAudit {
  const labels = [labelOfChecks(checked), judge?.label];
  const ok = labels.includes('fault') ? false : labels.includes('unjudged') ? null : true;
  return { ok, ...checked, ...(judge && { judge }) };
}

/** The audit in a folder, unless it is missing, damaged, or of another version of the instance. */
export async function readAudit({ dir, digest }: Pick<Instance, 'dir' | 'digest'>): Promise<Audit | undefined> {
  const stored = await readJsonIfPresent(path.join(dir, AUDIT_FILE), auditSchema).catch(() => undefined);
  return stored?.digest === digest ? stored : undefined;
}

export function verdictOf({ ok, judge }: PropertyAudit): 'ok' | 'fault' | 'unjudged' | 'unchecked' {
  if (ok !== null) return ok ? 'ok' : 'fault';
  return judge?.label === 'unjudged' ? 'unjudged' : 'unchecked';
}

/** Such as "clarity fault", for each property that has not passed. A task that nobody has tried is not at fault. */
export function shortfalls(audit: Pick<Audit, Property | 'solvable'>): string[] {
  return [
    ...PROPERTIES.flatMap((property) => (audit[property].ok ? [] : `${property} ${verdictOf(audit[property])}`)),
    ...(audit.solvable.ok === false ? [audit.solvable.basis] : []),
  ];
}

/** False for any fault, and otherwise null unless clarity and coverage have both passed. */
export function outcomeOf(audit: Audit): boolean | null {
  if ([audit.clarity, audit.coverage, audit.solvable].some(({ ok }) => ok === false)) return false;
  return shortfalls(audit).length === 0 || null;
}

/** Keeps the instances whose present files have passed an audit, and says why of the others. */
export async function keepAudited(instances: readonly Instance[], onSkip: (text: string) => void): Promise<Instance[]> {
  const kept: Instance[] = [];
  for (const instance of instances)
    if (passesAudit(instance.id, await readAudit(instance), onSkip)) kept.push(instance);
  return someAudited(kept);
}

export function passesAudit(id: string, audit: Audit | undefined, onSkip: (text: string) => void): boolean {
  const reason = audit ? shortfalls(audit).join(', ') : 'its present files have not been audited';
  if (reason) onSkip(`Skipping ${id}: ${reason}.`);
  return !reason;
}

export function someAudited<T>(kept: T[]): T[] {
  if (kept.length === 0) throw new InputError('--audited: no instance has passed. See "lockstep audit".');
  return kept;
}

/** All that an audit says of a property, a line each. */
export function remarksOn({ findings, unchecked, judge }: PropertyAudit): string[] {
  return [
    ...findings.map(({ severity, text }) => `${severity}: ${text}`),
    ...(unchecked ? [`not checked: ${unchecked}`] : []),
    ...(judge ? [`judge (${judge.model}): ${judge.label}. ${judge.reason}`] : []),
    ...(judge?.experiences.map(({ id, lesson }) => `experience ${id}: ${lesson}`) ?? []),
  ];
}
