import { browser } from './browse.js';
import { costAgainstScore, failureModes } from './charts.js';
import { data, filteredTrials, instances, linkTo, state } from './data.js';
import { card, h, table } from './dom.js';
import { instanceView } from './instance.js';
import { onKey, toggleTheme } from './keys.js';
import { breakdown, leaderboard } from './leaderboard.js';
import { trialView } from './trial.js';
import { counted } from './words.js';

const runNames = data.report.runs.map((run) => run.name).join(', ');

function plainTable({ title, head, labels, rows, notes }) {
  const cell = (name) => (text, index) => {
    const isInstance = name === 'td' && head[index] === 'Instance' && instances.has(text);
    const content = isInstance ? h('a', { href: linkTo({ instance: text }) }, text) : text;
    return h(index < labels ? name : `${name}.number`, {}, content);
  };
  const body = h(
    'tbody',
    {},
    rows.map((row) => h('tr', {}, row.map(cell('td')))),
  );
  return card(
    title,
    null,
    table('plain', head.map(cell('th')), body),
    notes.map((note) => h('p.footnote', {}, note)),
  );
}

function overview() {
  const { agents, runs, notes } = data.report;
  const about = [
    counted(new Set(agents.map((row) => row.agent)).size, 'agent'),
    counted(instances.size, 'instance'),
    counted(data.trials.length, 'trial'),
    ...new Set(runs.map((run) => run.startedAt.slice(0, 10))),
  ];
  return [
    h('header.title', {}, h('h1', {}, runNames), h('p.quiet', {}, about.join(' · '))),
    notes.map((note) => h('p.notice', {}, note)),
    leaderboard(),
    data.comparisons.map(plainTable),
    h('.pair', {}, failureModes(), costAgainstScore()),
    browser(),
    breakdown(),
    data.sections.map(plainTable),
  ];
}

function navigation(list, current, linkOf) {
  const index = list.indexOf(current);
  const neighbour = (rel, text, item) => (item ? h('a', { rel, href: linkOf(item) }, text) : h('span.quiet', {}, text));
  return h(
    'nav',
    {},
    h('a.back', { href: linkTo({}) }, '← All results'),
    neighbour('prev', 'Previous', list[index - 1]),
    h('span.quiet', {}, `${index + 1} of ${list.length}`),
    neighbour('next', 'Next', list[index + 1]),
  );
}

async function view(now) {
  if (!now.trial && !now.instance) return overview();
  const trial = data.trials.find(({ key }) => key === now.trial);
  if (trial) {
    const filtered = filteredTrials();
    const list = filtered.includes(trial) ? filtered : data.trials;
    return [navigation(list, trial, ({ key }) => linkTo({ trial: key })), await trialView(trial)];
  }
  const instance = instances.get(now.instance);
  if (!instance) return h('p.card.empty', {}, 'This report holds no such page. ', h('a', { href: '#' }, 'All results'));
  return [navigation(data.instances, instance, ({ id }) => linkTo({ instance: id })), await instanceView(instance)];
}

const main = h('main');
/** The overview as it was left, so that coming back keeps its place, focus and unfolded rows. */
let left;

async function render() {
  const now = state();
  if (now.at) history.replaceState(null, '', linkTo({ at: '' }));
  const address = location.hash;
  const isOverview = !now.trial && !now.instance;
  const returning = isOverview && !now.at && left?.filters === linkTo({}) ? left : undefined;
  const content = returning?.content ?? h(isOverview ? '.stack.overview' : '.stack', {}, await view(now));
  if (address !== location.hash) return;
  if (main.querySelector('.overview') && !isOverview) {
    left = { content: main.firstChild, filters: linkTo({}), top: scrollY, focus: document.activeElement };
  }
  main.replaceChildren(content);
  document.title = `${now.trial ?? now.instance ?? runNames} · Lockstep`;
  if (now.at) document.getElementById('trials')?.scrollIntoView();
  else scrollTo(0, returning?.top ?? 0);
  returning?.focus.focus({ preventScroll: true });
}

const key = (name, action) =>
  h(
    'span',
    {},
    name.split(' ').map((one) => h('kbd', {}, one)),
    action,
  );
document.body.append(
  h(
    'header.top',
    {},
    h('a.brand', { href: '#' }, 'Lockstep'),
    h('.keys', {}, key('/', 'search'), key('j k', 'next, previous'), key('esc', 'back')),
    h('button', { type: 'button', onclick: toggleTheme }, 'Light / dark'),
  ),
  main,
);
history.scrollRestoration = 'manual';
addEventListener('hashchange', render);
addEventListener('keydown', onKey);
await render();
