import { type Audit, type Property, remarksOn, verdictOf } from '../../audit/audit-record.ts';
import type { Learning } from '../../audit/judge/learn.ts';
import type { Scores } from '../../audit/score.ts';
import { remarksOnSolvable, tallyOf } from '../../audit/solvable/remarks.ts';
import { table } from '../terminal.ts';

const indented = (remark: string): string => `    ${remark.replaceAll('\n', '\n      ')}`;

function solvableLines({ solvable }: Audit): string[] {
  const tally = solvable.trials.length > 0 ? ` (${tallyOf(solvable)} blind trials resolved)` : '';
  return [`  solvable: ${solvable.basis}${tally}`, ...remarksOnSolvable(solvable).map(indented)];
}

export function formatAudit(audit: Audit, properties: readonly Property[], withSolvable: boolean): string {
  const lines = properties.flatMap((property) => {
    const tried = Object.entries(audit[property].tried ?? {}).map(([name, n]) => `${n.evaluated} of ${n.of} ${name}`);
    const head = `  ${property}: ${verdictOf(audit[property])}${tried.length > 0 ? ` (tried ${tried.join(', ')})` : ''}`;
    return [head, ...remarksOn(audit[property]).map(indented)];
  });
  return [audit.id, ...lines, ...(withSolvable ? solvableLines(audit) : [])].join('\n');
}

export function formatLearning(
  { known, judged, misses, unjudged, events, bank }: Learning,
  heldOut: number,
  file: string,
): string {
  const active = bank.lessons.filter(({ retired }) => retired === undefined).length;
  return [
    `${judged} judgements, ${misses} of them wrong. ${heldOut} instance(s) held out, ${known} already learned from.`,
    ...events.map(({ action, id }) => `  ${action} ${id}`),
    ...(unjudged.length > 0 ? [`Unjudged, and left for the next time: ${unjudged.join(', ')}`] : []),
    bank.revision > 0 ? `${file}: revision ${bank.revision}, ${active} lesson(s) in use.` : `${file} was not written.`,
  ].join('\n');
}

export function formatScores({ results }: Scores, { labelled, scored }: { labelled: number; scored: number }): string {
  const rate = (value: number | null): string => value?.toFixed(3) ?? '-';
  const head = ['Property', 'Method', 'Precision', 'Recall', 'F1', 'FP rate', 'TP', 'FP', 'FN', 'TN', 'Unjudged'];
  const rows = results.map((row) => [
    row.property,
    row.method,
    ...[row.precision, row.recall, row.f1, row.falsePositiveRate].map(rate),
    ...[row.truePositives, row.falsePositives, row.falseNegatives, row.trueNegatives, row.unjudged].map(String),
  ]);
  return `${table([head, ...rows])}\n\nOn ${scored} of ${labelled} labelled instances. A fault is the positive class.`;
}
