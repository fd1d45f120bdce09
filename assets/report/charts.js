import { data, seriesOf } from './data.js';
import { card, h, svg } from './dom.js';
import { trialsLink } from './leaderboard.js';
import { compact, counted, dollars, OUTCOMES, outcomeLabel, percent } from './words.js';

export function legend(outcomes) {
  const shown = new Set(outcomes);
  return h(
    '.legend',
    {},
    Object.keys(OUTCOMES).map((outcome) => shown.has(outcome) && outcomeLabel(outcome)),
  );
}

function modeBar(row) {
  const order = Object.keys(OUTCOMES);
  const segments = row.failureModes
    .toSorted((a, b) => order.indexOf(a.mode) - order.indexOf(b.mode))
    .map(({ mode, count, share }) => {
      const title = `${OUTCOMES[mode][1]}: ${counted(count, 'trial')}, ${percent(share)}`;
      const attributes = { href: trialsLink(row, mode), title, 'aria-label': title, style: { flexGrow: count } };
      const text = share >= 0.12 ? `${OUTCOMES[mode][0]} ${percent(share, 0)}` : share >= 0.04 && OUTCOMES[mode][0];
      return h(`a.segment.${mode}`, attributes, text);
    });
  const total = h('span.quiet.number', {}, row.scored - row.resolved);
  return [h('span.label', { title: seriesOf(row) }, seriesOf(row)), h('.bar', {}, segments), total];
}

export function failureModes() {
  const rows = data.report.agents.filter((row) => row.failureModes.length > 0);
  const modes = rows.flatMap((row) => row.failureModes.map(({ mode }) => mode));
  const bars = h('.bars', {}, rows.map(modeBar));
  return rows.length > 0 && card('Failure modes', 'Share of unresolved trials', bars, legend(modes));
}

const PLOT = { width: 520, height: 270, left: 44, right: 504, top: 12, bottom: 244 };

/** Round values from zero to at least `largest`. */
function ticksTo(largest) {
  const rough = (largest || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from({ length: Math.ceil((largest || 1) / step) + 1 }, (_, index) => index * step);
}

/** Beside each point, and moved down while it would cover an earlier label. */
function placeLabels(points) {
  const placed = [];
  for (const point of points.toSorted((a, b) => a.y - b.y)) {
    const text = point.name.length > 28 ? `${point.name.slice(0, 27)}…` : point.name;
    const width = text.length * 6.6;
    const onLeft = point.x + 10 + width > PLOT.width;
    const label = { text, onLeft, x: point.x + (onLeft ? -10 : 10), y: point.y + 4 };
    const [from, to] = onLeft ? [label.x - width, label.x] : [label.x, label.x + width];
    while (placed.some((other) => other.from < to && from < other.to && Math.abs(other.y - label.y) < 13))
      label.y += 13;
    placed.push({ ...label, from, to });
  }
  return placed.map(({ text, onLeft, x, y }) =>
    svg('text', { x, y, class: 'name', 'text-anchor': onLeft ? 'end' : 'start' }, text),
  );
}

function scatter(rows, field, write) {
  const ticks = ticksTo(Math.max(...rows.map((row) => row[field].mean)));
  const x = (value) => PLOT.left + (value / ticks.at(-1)) * (PLOT.right - PLOT.left);
  const y = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
  const points = rows.map((row) => ({ row, name: seriesOf(row), x: x(row[field].mean), y: y(row.passAt1) }));
  return svg(
    'svg',
    { viewBox: `0 0 ${PLOT.width + 8} ${PLOT.height}`, class: 'plot', role: 'img', 'aria-label': 'Pass@1 by cost' },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg('line', { x1: PLOT.left, x2: PLOT.right, y1: y(share), y2: y(share), class: 'rule' }),
      svg('text', { x: PLOT.left - 8, y: y(share) + 4, 'text-anchor': 'end' }, percent(share, 0)),
    ]),
    ticks.map((tick) => svg('text', { x: x(tick), y: PLOT.bottom + 20, 'text-anchor': 'middle' }, write(tick))),
    points.map(({ row, name, x, y: cy }) => [
      svg('line', { x1: x, x2: x, y1: y(row.interval.low), y2: y(row.interval.high), class: 'whisker' }),
      svg(
        'circle',
        { cx: x, cy, r: 5 },
        svg('title', {}, `${name}: ${percent(row.passAt1)}, ${write(row[field].mean)}`),
      ),
    ]),
    placeLabels(points),
  );
}

/** Where no price is known, tokens stand in for it. */
export function costAgainstScore() {
  const { agents } = data.report;
  const axes = [
    ['costUsd', 'mean cost', dollars],
    ['outputTokens', 'mean output tokens', compact],
  ];
  const [field, name, write] = axes.find(([field]) => agents.some((row) => row[field].mean !== null)) ?? [];
  if (!field) return null;
  const absent = agents.filter((row) => row[field].mean === null).map(seriesOf);
  const shown = agents.filter((row) => row[field].mean !== null);
  const note = absent.length > 0 && h('p.footnote', {}, `Unknown, so not shown: ${absent.join(', ')}.`);
  return card('Cost against score', `Pass@1 by ${name} per trial`, scatter(shown, field, write), note);
}
