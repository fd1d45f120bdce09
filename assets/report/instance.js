import { auditTags, trialList } from './browse.js';
import { data, detailOf, languageGroupOf } from './data.js';
import { diffView } from './diff.js';
import { card, fold, h, table } from './dom.js';
import { counted, tag } from './words.js';

function passedCell(passed, total) {
  const meter = h('.meter', {}, h('', { style: { width: `${total ? (100 * passed) / total : 0}%` } }));
  return h('td', {}, h('.passed', {}, meter, `${passed}/${total}`));
}

function necessityMatrix({ verdict, reason, changed, cells, targets, guards, joining, warnings, waived = {} }) {
  const rowOf = (cell) =>
    h(
      'tr',
      {},
      changed.map((repo) =>
        cell.patched.includes(repo) ? h('td.centre', {}, '● patched') : h('td.centre.quiet', {}, '○ base'),
      ),
      passedCell(cell.targetsPassed, targets),
      passedCell(cell.guardsPassed, guards),
      h(cell.solves ? 'td.solves' : 'td.quiet', {}, cell.solves ? '✓ solved' : 'not solved'),
      h('td.why', {}, cell.faults.join('; ')),
    );
  const head = [...changed.map((repo) => h('th.centre', {}, repo)), 'Targets passed', 'Guards passed', 'Result', ''];
  const testOf = ({ id, joins }) => h('li', {}, h('code', {}, id), ' ', joins.map(tag));
  return card(
    'Necessity matrix',
    tag(verdict),
    h('p.quiet', {}, reason),
    table('matrix', head, h('tbody', {}, cells.map(rowOf))),
    warnings.map((warning) => h('p.notice', {}, warning)),
    Object.entries(waived).map(([id, why]) => h('p.quiet', {}, 'Waived: ', h('code', {}, id), ` (${why})`)),
    joining.length > 0 && fold(counted(joining.length, 'joining test'), false, () => h('ul', {}, joining.map(testOf))),
  );
}

function auditCard(audit) {
  const propertyOf = ({ name, verdict, findings }) => [
    h('h3', {}, name, ' ', tag(verdict)),
    h(
      'ul',
      {},
      findings.map((finding) => h('li', {}, finding)),
    ),
  ];
  return audit.length > 0 && card('Audit', null, audit.map(propertyOf));
}

export async function instanceView(instance) {
  const detail = await detailOf(instance);
  const repoOf = ({ repo, patch }) => [
    h('h3', {}, repo, ' ', tag(instance.languages[repo])),
    diffView(patch, 'The run holds no copy of this patch.'),
  ];
  const tags = [instance.kind, instance.category, languageGroupOf(instance)].map(tag);
  return [
    h('header.title', {}, h('h1', {}, instance.id), h('p', {}, tags, auditTags(instance))),
    detail.notices.map((notice) => h('p.notice', {}, notice)),
    detail.verification && necessityMatrix(detail.verification),
    detail.task && card('Task', 'All that the agent is told', h('.prose', {}, detail.task)),
    auditCard(detail.audit),
    trialList(data.trials.filter((trial) => trial.instance === instance.id)),
    detail.reference.length > 0 && card('Reference solution', null, detail.reference.map(repoOf)),
  ];
}
