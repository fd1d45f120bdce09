import { detailOf, instances, linkTo, outcomeOf } from './data.js';
import { diffView } from './diff.js';
import { card, fold, h } from './dom.js';
import { counted, FLAGS, OUTCOMES, outcomeLabel, tag } from './words.js';

const OPEN_TESTS = 3;
const OPEN_STEPS = 12;

function verdict(trial, { facts, evidence }) {
  const outcome = outcomeOf(trial);
  const evidenceOf = ({ text, place }) => h('li', {}, text, place && h('code.quiet', {}, place));
  return h(
    'section.card.verdict',
    {},
    h(
      'h2',
      {},
      outcomeLabel(outcome),
      trial.flags.map((flag) => h('span.tag.warning', {}, FLAGS[flag])),
    ),
    h('p.quiet', {}, OUTCOMES[outcome][2]),
    evidence.length > 0 && h('ul.evidence', {}, evidence.map(evidenceOf)),
    h(
      'dl',
      {},
      facts.map(([name, value]) => h('', {}, h('dt', {}, name), h('dd', {}, value))),
    ),
  );
}

function failingTests({ failing, failingCount, problems }) {
  const testOf = ({ id, status, role, joins, message }, index) => {
    const summary = [h('code', {}, id), tag(status), tag(role), joins.length > 1 && tag(`joins ${joins.join(' + ')}`)];
    return fold(summary, index < OPEN_TESTS && message !== '', () => h('pre', {}, message || 'It gave no message.'));
  };
  const problemOf = ({ title, log }) =>
    fold(h('strong', {}, title), log !== '', () => h('pre', {}, log || 'No output.'));
  const unlisted = failingCount > failing.length && h('p.footnote', {}, `And ${failingCount - failing.length} more.`);
  const count = failingCount > 0 && counted(failingCount, 'test');
  return (
    failingCount + problems.length > 0 &&
    card('What failed', count, problems.map(problemOf), failing.map(testOf), unlisted)
  );
}

function changes(trial, instance, { patches }, { reference }) {
  const patchIn = (list, repo) => list.find((entry) => entry.repo === repo)?.patch;
  const repos = new Set([...trial.blame, ...instance.changed, ...patches.map(({ repo }) => repo)]);
  const repoOf = (repo) => {
    const given = trial.side && trial.side !== repo;
    const untouched = given ? 'Not the side that the agent had to change.' : 'Not touched.';
    return [
      h('h3', {}, repo, ' ', trial.blame.includes(repo) && h('span.tag.warning', {}, 'blamed')),
      h(
        '.beside',
        {},
        h('', {}, h('h4', {}, 'Submitted'), diffView(patchIn(patches, repo), untouched)),
        h('', {}, h('h4', {}, 'Reference'), diffView(patchIn(reference, repo), 'The reference leaves it alone.')),
      ),
    ];
  };
  return (trial.score !== null || patches.length > 0) && card('Changes', null, [...repos].map(repoOf));
}

function trajectory({ steps, stepCount, log }) {
  const stepOf = ({ number, source, message, reasoning, calls }) => {
    const gist = message.trim() || calls.map(({ name, input }) => input || name).join('; ');
    const summary = [h('span.count', {}, number), tag(source), h('span.gist', {}, gist.slice(0, 300))];
    return fold(summary, source === 'agent' && stepCount <= OPEN_STEPS, () =>
      h(
        '.step',
        {},
        reasoning && h('.prose.quiet', {}, reasoning),
        message && h('.prose', {}, message),
        calls.map(({ name, input, output }) => [
          name && h('pre.call', {}, h('strong', {}, name), ' ', input),
          output && h('pre', {}, output),
        ]),
      ),
    );
  };
  const logView = log && fold('The agent’s output', steps.length === 0, () => h('pre', {}, log));
  const count = stepCount > steps.length ? `${steps.length} of ${stepCount} steps` : counted(stepCount, 'step');
  return (stepCount > 0 || log) && card('Trajectory', stepCount > 0 && count, steps.map(stepOf), logView);
}

export async function trialView(trial) {
  const instance = instances.get(trial.instance);
  const [detail, instanceDetail] = await Promise.all([detailOf(trial), detailOf(instance)]);
  const about = [trial.side && `only ${trial.side}`, `attempt ${trial.attempt}`, trial.key].filter(Boolean).join(' · ');
  const title = [
    trial.agent,
    h('span.quiet', {}, ' on '),
    h('a', { href: linkTo({ instance: instance.id }) }, instance.id),
  ];
  return [
    h('header.title', {}, h('h1', {}, title), h('p.quiet', {}, about)),
    verdict(trial, detail),
    detail.notices.map((notice) => h('p.notice', {}, notice)),
    failingTests(detail),
    changes(trial, instance, detail, instanceDetail),
    trajectory(detail),
  ];
}
