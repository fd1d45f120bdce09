import path from 'node:path';
import { codeOf } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { LocalExecutor } from '../jobs/local-executor.ts';
import type { ModelClient } from '../model/client.ts';
import { writeJson } from '../store/files.ts';
import {
  AUDIT_FILE,
  type Audit,
  CHECKS_VERSION,
  type Checked,
  conclude,
  PROPERTIES,
  type Property,
  type PropertyAudit,
  readAudit,
} from './audit-record.ts';
import { checkClarity } from './clarity/check.ts';
import { type CheckOptions, runCoverage } from './coverage/run.ts';
import type { Bank } from './judge/bank.ts';
import { type Case, judge } from './judge/judge.ts';
import { retrieve } from './judge/retrieve.ts';
import { type Material, materialOf } from './material.ts';
import { materialOfRow } from './rows.ts';
import type { Subject } from './subjects.ts';

export interface AuditOptions extends CheckOptions {
  /** By default, both. The other keeps what an earlier audit of the same files found. */
  properties?: readonly Property[];
  model?: ModelClient;
  bank?: Bank;
}

const NOT_AUDITED: PropertyAudit = { ok: null, findings: [], unchecked: 'not audited' };

interface Opened {
  material: Material;
  check(property: Property): Promise<Checked>;
}

async function open(subject: Subject, executor: LocalExecutor, options: CheckOptions): Promise<Opened> {
  if ('row' in subject) {
    const material = materialOfRow(subject.row.value, subject.row.where);
    const unchecked = 'a row has no environment in which to run its tests';
    return {
      material,
      check: async (property) => (property === 'clarity' ? checkClarity(material) : { findings: [], unchecked }),
    };
  }
  const bench = await executor.workbench(subject.instance);
  const material = await materialOf(bench);
  const broken = bench.repos.find((repo) => 'error' in repo.reference.applied || 'error' in repo.hiddenTests.applied);
  const check = async (property: Property): Promise<Checked> => {
    if (broken) return { findings: [], unchecked: `the reference or the hidden tests of ${broken.name} do not apply` };
    return property === 'clarity' ? checkClarity(material) : runCoverage(bench, material, executor, options);
  };
  return { material, check };
}

async function storedAudit(subject: Subject): Promise<Audit | undefined> {
  const stored = 'instance' in subject ? await readAudit(subject.instance) : undefined;
  return stored?.checks === CHECKS_VERSION ? stored : undefined;
}

async function save(instance: Instance, audit: Audit, onNotice: CheckOptions['onNotice']): Promise<void> {
  await writeJson(path.join(instance.dir, AUDIT_FILE), audit).catch((error: unknown) => {
    if (!['EACCES', 'EROFS', 'EPERM'].includes(codeOf(error) ?? '')) throw error;
    onNotice?.(`${instance.dir} is read-only, so its audit was not saved.`);
  });
}

/** What stands for an audit that could not be made. It is never stored. */
export function failedAudit({ id, digest }: Subject, reason: string): Audit {
  const property = conclude({ findings: [], unchecked: reason });
  return { format: 1, id, digest, checks: CHECKS_VERSION, clarity: property, coverage: property };
}

/** Runs the checks, then the judge if there is a model, and stores the result beside an instance. */
export async function auditSubject(
  subject: Subject,
  executor: LocalExecutor,
  options: AuditOptions = {},
): Promise<Audit> {
  const { properties = PROPERTIES, model, bank } = options;
  const { material, check } = await open(subject, executor, options);
  const earlier = await storedAudit(subject);
  const audit = earlier ?? { ...failedAudit(subject, ''), clarity: NOT_AUDITED, coverage: NOT_AUDITED };
  for (const property of properties) {
    const checked = await check(property);
    const item = { material, property, checked };
    // A judgement was paid for, and its fault must not vanish in an audit that asks no model.
    const judgement = model
      ? await judge(model, item, bank ? retrieve(bank, item, [subject.id]) : [], executor.signal)
      : earlier?.[property].judge;
    const answered = !model && judgement?.label === 'unjudged' ? undefined : judgement;
    // For a row, only the judge can speak of coverage.
    const basis = 'row' in subject && answered ? { findings: checked.findings } : checked;
    audit[property] = conclude(basis, answered);
  }
  if ('instance' in subject) await save(subject.instance, audit, options.onNotice);
  return audit;
}

/** What the judge is given for each property. The checks run only where no stored audit has them. */
export async function casesOf(
  subject: Subject,
  properties: readonly Property[],
  executor: LocalExecutor,
  options: CheckOptions & { fresh?: boolean },
): Promise<Case[]> {
  const { material, check } = await open(subject, executor, options);
  const stored = options.fresh ? undefined : await storedAudit(subject);
  const cases: Case[] = [];
  for (const property of properties) {
    const known = stored?.[property];
    cases.push({ material, property, checked: known && known.unchecked === undefined ? known : await check(property) });
  }
  return cases;
}
