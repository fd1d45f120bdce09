import { legend } from './charts.js';
import { data, filteredTrials, instances, languageGroupOf, linkTo, outcomeOf, seriesOf, state } from './data.js';
import { card, h, pagedBody, select, table } from './dom.js';
import { counted, FLAGS, OUTCOMES, outcomeLabel, percent, tag } from './words.js';

function trialMark(trial) {
  const outcome = outcomeOf(trial);
  const which = `${trial.agent} on ${trial.instance}${trial.side ? ` (${trial.side})` : ''}, attempt ${trial.attempt}`;
  const title = `${OUTCOMES[outcome][1]}: ${which}`;
  return h(
    `a.mark.${outcome}`,
    { href: linkTo({ trial: trial.key }), title, 'aria-label': title },
    OUTCOMES[outcome][0],
  );
}

export function auditTags({ audit }) {
  return audit.map((fault) => h('span.tag.warning', {}, fault));
}

function grid(trials) {
  const byInstance = Map.groupBy(trials, (trial) => trial.instance);
  const present = new Set(trials.map(seriesOf));
  const columns = data.report.agents.map(seriesOf).filter((name) => present.has(name));
  const rowOf = ([id, own]) => {
    const instance = instances.get(id);
    const byAgent = Map.groupBy(own, seriesOf);
    const languages = [...new Set(Object.values(instance.languages))].join(' + ');
    const about = h('small', {}, [instance.category, languages].filter(Boolean).join(' · '));
    return h(
      'tr',
      {},
      h('th.name', { scope: 'row' }, h('a', { href: linkTo({ instance: id }) }, id), auditTags(instance), about),
      columns.map((name) => h('td', {}, h('.marks', {}, byAgent.get(name)?.map(trialMark)))),
    );
  };
  const body = table('grid', ['Instance', ...columns], pagedBody([...byInstance], 40, rowOf));
  return card('Instances by agent', counted(byInstance.size, 'instance'), body, legend(trials.map(outcomeOf)));
}

export function trialList(trials) {
  const rowOf = (trial) =>
    h(
      'tr',
      {},
      h(
        'th.name',
        { scope: 'row' },
        h('a', { href: linkTo({ trial: trial.key }) }, trial.instance),
        h('small', {}, [trial.agent, trial.side, `attempt ${trial.attempt}`].filter(Boolean).join(' · ')),
      ),
      h('td', {}, outcomeLabel(outcomeOf(trial))),
      h('td.number', {}, percent(trial.score, 0)),
      h('td', {}, trial.blame.map(tag)),
      h(
        'td.why',
        {},
        trial.flags.map((flag) => h('span.tag.warning', {}, FLAGS[flag])),
        trial.summary,
      ),
    );
  const head = ['Trial', 'Outcome', h('th.number', {}, 'Score'), 'Blame', 'Why'];
  return card('Trials', counted(trials.length, 'trial'), table('trials', head, pagedBody(trials, 25, rowOf)));
}

function filterBar(refresh) {
  const now = state();
  const set = (name) => (value) => {
    history.replaceState(null, '', linkTo({ [name]: value }));
    refresh();
  };
  const filter = (name, label, values, textOf = String) => {
    const options = [...new Set(values)].filter(Boolean).map((value) => [value, textOf(value)]);
    const useful = options.length > (name === 'flag' ? 0 : 1);
    return useful && select(label, [['', label], ...options], now[name] ?? '', set(name));
  };
  const seen = new Set(data.trials.flatMap((trial) => [trial.status, outcomeOf(trial)]));
  const outcomes = ['resolved', 'unresolved', ...Object.keys(OUTCOMES)].filter((outcome) => seen.has(outcome));
  const search = { type: 'search', placeholder: 'Search trials and evidence', 'aria-label': 'Search', value: now.q };
  return h(
    '.filters',
    { role: 'search' },
    h('input', { ...search, oninput: (event) => set('q')(event.target.value) }),
    filter('agent', 'Any agent', data.report.agents.map(seriesOf)),
    filter('outcome', 'Any outcome', outcomes, (outcome) => OUTCOMES[outcome]?.[1] ?? 'Unresolved'),
    filter('language', 'Any languages', data.instances.map(languageGroupOf)),
    filter('category', 'Any category', data.instances.map((instance) => instance.category).sort()),
    filter(
      'flag',
      'Flagged or not',
      data.trials.flatMap((trial) => trial.flags),
      (flag) => FLAGS[flag],
    ),
    h('a', { href: '#at=trials' }, 'Clear'),
  );
}

/** The filters, and the grid and list that they narrow. */
export function browser() {
  const results = h('.stack');
  const refresh = () => {
    const trials = filteredTrials();
    const shown = trials.length > 0 ? [grid(trials), trialList(trials)] : [h('p.card.empty', {}, 'No trial matches.')];
    results.replaceChildren(...shown);
  };
  refresh();
  return h('.browser', { id: 'trials' }, filterBar(refresh), results);
}
