import { data, linkTo, seriesOf } from './data.js';
import { card, h, select, table } from './dom.js';
import { compact, dollars, percent } from './words.js';

const EFFORT = [
  ['Tokens in', 'inputTokens', compact],
  ['Tokens out', 'outputTokens', compact],
  ['Steps', 'steps', (steps) => steps.toFixed(1)],
  ['Cost', 'costUsd', dollars],
];

const number = (text, title) => h('td.number', { title }, text);
const numberHead = (text, title) => h('th.number', { title }, text);

function intervalBar({ passAt1, interval }) {
  if (!interval) return h('span.quiet', {}, 'nothing scored');
  const span = { left: percent(interval.low), width: percent(interval.high - interval.low) };
  return h(
    '.interval',
    {},
    h('.track', {}, h('.span', { style: span }), h('.point', { style: { left: percent(passAt1) } })),
    h('span.quiet', {}, `${(interval.low * 100).toFixed(1)}–${(interval.high * 100).toFixed(1)}`),
  );
}

function effortCell({ mean, known }, scored, write) {
  if (mean === null) return h('td.number.quiet', {}, 'unknown');
  return number(`${write(mean)}${known < scored ? '*' : ''}`, `The mean of ${known} of ${scored} scored trials`);
}

function passAtKCell({ passAtK, instances }, k) {
  const entry = passAtK.find((other) => other.k === k);
  if (!entry) return number('–', `No instance has ${k} scored attempts`);
  const star = entry.instances < instances ? '*' : '';
  return number(`${percent(entry.value, 1)}${star}`, `Over ${entry.instances} of ${instances} instances`);
}

function unscoredCell(row) {
  const links = [
    [row.errors, 'error', row.errors === 1 ? 'error' : 'errors'],
    [row.pending, 'pending', 'pending'],
  ].map(([n, outcome, word]) => n > 0 && h('a', { href: trialsLink(row, outcome) }, `${n} ${word}`));
  return h('td.number.unscored', {}, links);
}

export function trialsLink(row, outcome) {
  return linkTo({ agent: seriesOf(row), outcome, language: '', category: '', flag: '', q: '', at: 'trials' });
}

function board(rows) {
  const k = Math.max(...rows.map((row) => row.passAtK.at(-1)?.k ?? 1));
  const effort = EFFORT.filter(([, field]) => rows.some((row) => row[field].mean !== null));
  const anyUnscored = rows.some((row) => row.scored < row.trials);
  const head = [
    'Agent',
    numberHead('Pass@1', 'The mean over instances of resolved / scored attempts'),
    '95% interval',
    numberHead('Resolved'),
    k > 1 && numberHead(`pass@${k}`),
    numberHead('Score', 'The mean share of target and guard tests passed'),
    effort.map(([name]) => numberHead(name, 'The mean per scored trial')),
    anyUnscored && numberHead('Not scored'),
  ];
  const rowOf = (row) =>
    h(
      'tr',
      {},
      h(
        'th.name',
        { scope: 'row' },
        h('a', { href: trialsLink(row, '') }, seriesOf(row)),
        h('small', {}, row.models.filter((model) => model !== row.agent).join(', ')),
      ),
      h('td.number.headline', {}, percent(row.passAt1)),
      h('td.wide', {}, intervalBar(row)),
      number(`${row.resolved}/${row.scored}`),
      k > 1 && passAtKCell(row, k),
      number(percent(row.meanScore, 1)),
      effort.map(([, field, write]) => effortCell(row[field], row.scored, write)),
      anyUnscored && unscoredCell(row),
    );
  const shown = table('board', head, h('tbody', {}, rows.map(rowOf)));
  const starred = [...shown.querySelectorAll('td')].some((cell) => cell.textContent.endsWith('*'));
  return [shown, starred && h('p.footnote', {}, '* From only some trials or instances. Point at it to see how many.')];
}

function sliceName({ by, group }) {
  if (by === 'solvable') return `solvable: ${group}`;
  if (by !== 'repositories') return group;
  return `${group} ${group === '1' ? 'repository' : 'repositories'}`;
}

function rowsIn(name) {
  if (!name) return data.report.agents;
  const rows = data.report.agents.flatMap((row) =>
    row.slices.filter((slice) => `${slice.by}:${slice.group}` === name).map((slice) => ({ ...row, ...slice })),
  );
  return rows.sort((a, b) => a.setting.localeCompare(b.setting) || (b.passAt1 ?? -1) - (a.passAt1 ?? -1));
}

export function leaderboard() {
  const body = h('', {}, board(rowsIn('')));
  const slices = data.groups.map((slice) => [`${slice.by}:${slice.group}`, sliceName(slice)]);
  const choose = (name) => body.replaceChildren(h('', {}, board(rowsIn(name))));
  const chooser = slices.length > 0 && select('Rank on', [['', 'All instances'], ...slices], '', choose);
  return card('Leaderboard', chooser, body);
}

function heatCell(slice) {
  if (!slice?.interval) return h('td.heat.quiet', {}, '–');
  const { passAt1, interval, resolved, scored } = slice;
  const style = { background: `color-mix(in srgb, var(--resolved) ${Math.round(passAt1 * 38)}%, transparent)` };
  const title = `95% interval ${percent(interval.low)} to ${percent(interval.high)}`;
  return h('td.heat', { style, title }, percent(passAt1), h('small', {}, `${resolved}/${scored}`));
}

export function breakdown() {
  const { agents } = data.report;
  const rowOf = (slice, index) =>
    h(
      index > 0 && data.groups[index - 1].by !== slice.by ? 'tr.first' : 'tr',
      {},
      h('th', { scope: 'row' }, sliceName(slice)),
      agents.map((row) => heatCell(row.slices.find(({ by, group }) => by === slice.by && group === slice.group))),
    );
  const head = ['Instances', ...agents.map((row) => h('th.centre', {}, seriesOf(row)))];
  const body = h('tbody', {}, data.groups.map(rowOf));
  return data.groups.length > 0 && card('Pass@1 by kind of instance', null, table('breakdown', head, body));
}
