import { shortfalls as auditShortfalls, PROPERTIES, verdictOf } from '../audit/audit-record.ts';
import { tallyOf } from '../audit/solvable/remarks.ts';
import { oneLine } from '../common/text.ts';
import type { Flip } from './compare.ts';
import { type Figures, type KnownMean, REPORTED_MODES } from './figures.ts';
import { EARLY_STEPS } from './generation.ts';
import { dollars, NO_VALUE, percent, range, signedPercent, whole } from './numbers.ts';
import type { AgentFigures, Comparison, Report } from './report.ts';
import type { RunTrial } from './results.ts';
import { DIMENSION_NAMES, type Dimension, tellingGroups } from './slices.ts';

/** One table, as the terminal and Markdown show it. */
export interface Section {
  title: string;
  head: string[];
  /** How many columns, from the left, hold names. The rest hold numbers. */
  labels: number;
  rows: string[][];
  notes: string[];
}

function nameOf({ agent, setting }: Pick<AgentFigures, 'agent' | 'setting'>): string {
  return setting === 'joint' ? agent : `${agent} (single-side)`;
}

function section(title: string, labels: number, head: string[], rows: string[][], notes: string[] = []): Section[] {
  return rows.length === 0 ? [] : [{ title, head, labels, rows, notes }];
}

function starNote(rows: string[][], text: string): string[] {
  return rows.some((row) => row.slice(1).some((cell) => cell.endsWith('*'))) ? [`* ${text}`] : [];
}

const RATE_HEAD = ['Pass@1', '95% interval', 'Resolved', 'Instances', 'Score'];

function rateCells(figures: Figures): string[] {
  const { passAt1, interval, resolved, scored, instances, meanScore } = figures;
  return [percent(passAt1), range(interval), `${resolved}/${scored}`, String(instances), percent(meanScore)];
}

function leaderboard({ agents }: Report): Section[] {
  const rows = agents.map((row) => [nameOf(row), ...rateCells(row), String(row.errors), String(row.pending)]);
  const unscored = agents.some((row) => row.scored < row.trials);
  const notes = unscored ? ['Errors and pending trials are not scored.'] : [];
  return section('Results (%)', 1, ['Agent', ...RATE_HEAD, 'Errors', 'Pending'], rows, notes);
}

function passAtKs({ agents }: Report): Section[] {
  const ks = [...new Set(agents.flatMap((row) => row.passAtK.map(({ k }) => k)))].sort((a, b) => a - b);
  if (ks.length < 2) return [];
  const rows = agents.map((row) => [
    nameOf(row),
    ...ks.map((k) => {
      const entry = row.passAtK.find((other) => other.k === k);
      return entry ? `${percent(entry.value)}${entry.instances < row.instances ? '*' : ''}` : NO_VALUE;
    }),
  ]);
  const notes = starNote(rows, 'Only over the instances with at least k scored attempts.');
  return section('pass@k (%)', 1, ['Agent', ...ks.map((k) => `k=${k}`)], rows, notes);
}

function effort({ agents }: Report): Section[] {
  const rows = agents.map((row) => {
    const cell = ({ mean, known }: KnownMean, write: (value: number) => string): string =>
      mean === null ? 'unknown' : `${write(mean)}${known < row.scored ? '*' : ''}`;
    const tokens = [cell(row.inputTokens, whole), cell(row.outputTokens, whole)];
    return [nameOf(row), ...tokens, cell(row.steps, (steps) => steps.toFixed(1)), cell(row.costUsd, dollars)];
  });
  if (rows.every((row) => row.slice(1).every((cell) => cell === 'unknown'))) return [];
  const notes = starNote(rows, 'Some trials do not state it. The mean is over those that do.');
  return section('Mean per scored trial', 1, ['Agent', 'Input tokens', 'Output tokens', 'Steps', 'Cost'], rows, notes);
}

function modelSettings({ agents }: Report): Section[] {
  const rows = agents.flatMap((row) =>
    row.modelSettings.map(({ reasoningEffort, temperature, maxOutputTokens, trials }) => [
      nameOf(row),
      row.models.join(', '),
      ...[reasoningEffort, temperature, maxOutputTokens, trials].map((value) => String(value ?? 'default')),
    ]),
  );
  return section(
    'Model settings',
    2,
    ['Agent', 'Model', 'Reasoning effort', 'Temperature', 'Output limit', 'Trials'],
    rows,
  );
}

function shortfalls({ agents }: Report): Section[] {
  const rows = agents.flatMap((row) =>
    Object.entries({ refused: row.refusals, 'cut off at the output limit': row.cutOffs }).flatMap(([what, counts]) =>
      counts?.calls ? [[nameOf(row), what, String(counts.calls), String(counts.trials)]] : [],
    ),
  );
  const note = 'These trials are scored on what the agent left.';
  return section('Refusals and cut-off answers', 2, ['Agent', 'Answer', 'Calls', 'Trials'], rows, [note]);
}

function breakdown({ agents }: Report, by: Dimension): Section[] {
  const rows = tellingGroups(agents, by).flatMap((group) =>
    agents.flatMap((row) =>
      row.slices
        .filter((slice) => slice.by === by && slice.group === group)
        .map((slice) => [group, nameOf(row), ...rateCells(slice)]),
    ),
  );
  return section(`By ${by} (%)`, 2, [by.replace(/^./, (first) => first.toUpperCase()), 'Agent', ...RATE_HEAD], rows);
}

function failureModes({ agents }: Report): Section[] {
  const rows = agents.flatMap((row) =>
    row.failureModes
      .toSorted((a, b) => b.count - a.count || REPORTED_MODES.indexOf(a.mode) - REPORTED_MODES.indexOf(b.mode))
      .map(({ mode, count, share }) => [nameOf(row), mode, String(count), percent(share)]),
  );
  return section('Failure modes (% of unresolved trials)', 2, ['Agent', 'Mode', 'Trials', 'Share'], rows);
}

function flags({ agents }: Report): Section[] {
  const rows = agents.flatMap((row) => Object.entries(row.flags).map(([flag, n]) => [nameOf(row), flag, String(n)]));
  return section('Worth a look', 2, ['Agent', 'Flag', 'Trials'], rows);
}

function earlyStops({ agents }: Report): Section[] {
  const rows = agents.flatMap(({ stoppedEarly: early, ...row }) =>
    early ? [[nameOf(row), `${early.count}/${early.trials}`, percent(early.count / early.trials)]] : [],
  );
  const note = `The agent declared an unresolved generation or port task done in under ${EARLY_STEPS} steps.`;
  return section('Stopped early (%)', 1, ['Agent', 'Trials', 'Share'], rows, [note]);
}

function rounds({ agents }: Report): Section[] {
  const most = Math.max(0, ...agents.map(({ roundScores }) => roundScores.length));
  const names = Array.from({ length: most }, (_, round) => (round === 0 ? 'First draft' : `Retry ${round}`));
  const rows = agents
    .filter(({ roundScores }) => roundScores.length > 0)
    .map((row) => [nameOf(row), ...names.map((_, round) => percent(row.roundScores[round] ?? null))]);
  return section('Score per round (%)', 1, ['Agent', ...names], rows);
}

function sides(report: Report): Section[] {
  const head = ['Agent', 'Instances', 'Joint', 'Single-side', 'Difference', '95% interval', 'Every side'];
  const rows = report.sides.map((row) => [
    row.agent,
    String(row.instances),
    percent(row.baselinePassAt1),
    percent(row.candidatePassAt1),
    signedPercent(row.difference),
    range(row.interval, signedPercent),
    percent(row.everySide),
  ]);
  const note = 'Every side: the joint Pass@1 to expect if solving each side alone were enough.';
  return section('Joint against single-side (%)', 1, head, rows, [note]);
}

function comparison(pair: Comparison): Section[] {
  const title = `${nameOf({ agent: pair.candidate, setting: pair.setting })} against ${pair.baseline}`;
  const head = ['Paired instances', pair.baseline, pair.candidate, 'Difference', '95% interval', 'p (sign test)'];
  const pValue = pair.pValue === null ? NO_VALUE : pair.pValue < 0.001 ? '<0.001' : pair.pValue.toFixed(3);
  const row = [String(pair.instances), percent(pair.baselinePassAt1), percent(pair.candidatePassAt1)];
  row.push(signedPercent(pair.difference), range(pair.interval, signedPercent), pValue);
  const notes =
    pair.unpaired > 0 ? [`Left out, as not scored for both on the same tests: ${pair.unpaired} instance(s).`] : [];
  const flips = (change: string, list: Flip[]): string[][] =>
    list.map((flip) => [flip.instance, change, percent(flip.baseline), percent(flip.candidate)]);
  const flipped = [...flips('gained', pair.gained), ...flips('lost', pair.lost)];
  return [
    ...section(`${title} (%)`, 0, head, [row], notes),
    ...section('Instances that flipped (%)', 2, ['Instance', 'Change', pair.baseline, pair.candidate], flipped),
  ];
}

function audits(report: Report): Section[] {
  const failed = report.audits.filter((audit) => auditShortfalls(audit).length > 0);
  const rows = failed.map((audit) => [
    audit.id,
    ...PROPERTIES.map((property) => verdictOf(audit[property])),
    audit.solvable.basis,
  ]);
  const [count, head] = [report.audits.length, ['Instance', 'Clarity', 'Coverage', 'Solvable']];
  const title = `Audit: ${count - failed.length} of ${count} audited instances passed`;
  const bases = [...new Set(report.audits.map(({ solvable }) => solvable.basis))].sort().join(', ');
  return count === 0 ? [] : section(title, 4, head, rows.length > 0 ? rows : [['all', 'ok', 'ok', bases]]);
}

function blindFindings(report: Report): Section[] {
  const rows = report.audits.flatMap(({ id, solvable }) =>
    solvable.findings.flatMap(({ kind, text }) =>
      kind === 'unfair' || kind === 'fewer-repositories' ? [[id, tallyOf(solvable), oneLine(text, 1000)]] : [],
    ),
  );
  return section('Findings from blind trials', 3, ['Instance', 'Resolved', 'Finding'], rows);
}

function skipped({ runs }: Report): Section[] {
  const rows = runs.flatMap((run) => run.skipped.map(({ instance, reason }) => [instance, run.name, reason]));
  return section('Skipped instances', 3, ['Instance', 'Run', 'Reason'], rows);
}

export function comparisonSections(report: Report): Section[] {
  return report.comparisons.flatMap(comparison);
}

/** The tables that the page shows as they are. It draws the others. */
export function furtherSections(report: Report): Section[] {
  return [
    ...modelSettings(report),
    ...shortfalls(report),
    ...passAtKs(report),
    ...earlyStops(report),
    ...rounds(report),
    ...sides(report),
    ...audits(report),
    ...blindFindings(report),
    ...skipped(report),
  ];
}

export function sectionsOf(report: Report): Section[] {
  return [
    ...leaderboard(report),
    ...effort(report),
    ...DIMENSION_NAMES.flatMap((by) => breakdown(report, by)),
    ...failureModes(report),
    ...flags(report),
    ...furtherSections(report),
    ...comparisonSections(report),
  ];
}

export function trialSections(trials: readonly RunTrial[]): Section[] {
  const rows = trials.map(({ key, status, failure, score }) => [
    key,
    status,
    failure?.mode ?? '',
    failure?.blame.join(', ') ?? '',
    percent(score),
  ]);
  return section('Trials', 4, ['Trial', 'Status', 'Mode', 'Blame', 'Score (%)'], rows);
}
