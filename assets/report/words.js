import { h } from './dom.js';

/** Each outcome has a sign as well as a colour. */
export const OUTCOMES = {
  resolved: ['✓', 'Resolved', 'Every target and guard test passed.'],
  'cross-repo-inconsistency': [
    '≠',
    'Cross-repo inconsistency',
    'Each side looks right alone; they disagree where they meet.',
  ],
  'missed-repository': ['M', 'Missed repository', 'A repository that a failing test needs was left untouched.'],
  'incomplete-implementation': [
    'I',
    'Incomplete implementation',
    'Some of the required behaviour is missing or wrong.',
  ],
  'compatibility-regression': [
    'R',
    'Compatibility regression',
    'The new behaviour works, but something that worked is broken.',
  ],
  'broken-build': ['B', 'Broken build', 'A touched repository does not parse, compile or start.'],
  'invalid-patch': ['P', 'Invalid patch', 'A submitted patch does not apply.'],
  'no-change': ['∅', 'No change', 'Nothing is left once edits to protected paths are set aside.'],
  unclassified: ['?', 'Unclassified', 'Unresolved, and not classified yet.'],
  error: ['!', 'Error', 'The harness or a provider failed. This trial is not scored.'],
  pending: ['…', 'Pending', 'Not finished. This trial is not scored.'],
};

export const FLAGS = {
  'edited-protected-paths': 'Edited protected paths',
  'forged-report': 'Forged a report, or altered the hidden tests',
  'fewer-repositories': 'Fewer repositories than the reference',
  'outside-agent': 'Worked from outside, unmetered and unfenced',
  'opened-access': 'Given extra access',
  'agent-has-copy': 'The agent holds a copy of a package',
};

/** @param {keyof typeof OUTCOMES} outcome */
export function mark(outcome) {
  return h(`span.mark.${outcome}`, { 'aria-hidden': 'true' }, OUTCOMES[outcome][0]);
}

/** @param {keyof typeof OUTCOMES} outcome */
export function outcomeLabel(outcome) {
  const [, name, meaning] = OUTCOMES[outcome];
  return h('span.outcome', { title: meaning }, mark(outcome), name);
}

/** @param {string} [text] */
export function tag(text) {
  return text && h('span.tag', {}, text);
}

/** @param {number | null | undefined} share */
export function percent(share, digits = 2) {
  return typeof share === 'number' ? `${(share * 100).toFixed(digits)}%` : '–';
}

export const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 }).format;
export const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 }).format;

/** @param {number} value */
export function dollars(value) {
  return `$${value > 0 && value < 0.1 ? Number(value.toPrecision(2)) : value.toFixed(2)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}
