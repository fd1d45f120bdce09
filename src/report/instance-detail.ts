import { type Audit, PROPERTIES, remarksOn, verdictOf } from '../audit/audit-record.ts';
import { remarksOnSolvable } from '../audit/solvable/remarks.ts';
import { type Cell, isGraded, isJoining, type Verification } from '../instance/verification.ts';
import { readIfPresent } from '../store/files.ts';
import type { RunFolder } from '../store/run-folder.ts';
import type { ReportInstance } from './results.ts';
import { noting, patchTexts, type RepoPatch } from './trial-detail.ts';

interface Necessity extends Pick<Verification, 'verdict' | 'reason' | 'changed' | 'warnings' | 'waived'> {
  cells: Cell[];
  targets: number;
  guards: number;
  joining: { id: string; joins: string[] }[];
}

export interface InstanceDetail {
  task: string;
  reference: RepoPatch[];
  verification: Necessity | null;
  audit: { name: string; verdict: string; findings: string[] }[];
  notices: string[];
}

function necessityOf({ verdict, reason, changed, warnings, cells, tests, waived }: Verification): Necessity {
  const graded = Object.entries(tests).filter(([, test]) => isGraded(test));
  const targets = graded.filter(([, test]) => test.role === 'target').length;
  const joining = graded.flatMap(([id, test]) => (isJoining(test) ? [{ id, joins: test.joins }] : []));
  return { verdict, reason, changed, warnings, cells, targets, guards: graded.length - targets, joining, waived };
}

function propertiesOf(audit: Audit): InstanceDetail['audit'] {
  return [
    ...PROPERTIES.map((name) => ({ name, verdict: verdictOf(audit[name]), findings: remarksOn(audit[name]) })),
    { name: 'solvable', verdict: audit.solvable.basis, findings: remarksOnSolvable(audit.solvable) },
  ];
}

export async function readInstanceDetail(folder: RunFolder, { id, audit }: ReportInstance): Promise<InstanceDetail> {
  const notices: string[] = [];
  const optional = noting(notices);
  const [task, reference, verification] = await Promise.all([
    optional(readIfPresent(folder.instanceFile(id, 'task.md'))),
    optional(folder.readReference(id)),
    optional(folder.readVerification(id)),
  ]);
  return {
    task: task?.toString() ?? '',
    reference: patchTexts(reference),
    verification: verification ? necessityOf(verification) : null,
    audit: audit ? propertiesOf(audit) : [],
    notices,
  };
}
