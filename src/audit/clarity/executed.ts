import { phrase } from '../../analysis/wording.ts';
import { oneLine } from '../../common/text.ts';
import type { Checked, Finding } from '../audit-record.ts';
import { MOST_EVALUATIONS, type Prober } from './probes/index.ts';
import type { Probe } from './probes/probe.ts';
import type { Outcome } from './probes/search.ts';

/** Whether a probe alters the thing that a finding from reading names. */
function isAbout({ kind, identifier }: Probe, finding: Finding): boolean {
  if (finding.identifier === identifier) return true;
  if (kind === 'name' || !['unstated-message', 'unstated-value', 'unstated-route'].includes(finding.kind)) return false;
  const [probed, read] = [phrase(identifier), phrase(finding.identifier ?? '')];
  return probed.trim() !== '' && read.trim() !== '' && (probed.includes(read) || read.includes(probed));
}

function findingOf(probe: Probe, { tests, alteration }: Outcome & { is: 'needed' }): Finding {
  const { kind, identifier, altered } = probe;
  const [test = '', ...others] = tests;
  const [origin] = alteration.reference;
  const place = alteration.tests.find(({ source }) => test.includes(source.file)) ?? alteration.tests[0];
  const { repo, file = '' } = place?.source ?? {};
  const failing = others.length > 0 ? `and ${others.length} more fail` : 'fails';
  return {
    kind: `unstated-${kind}`,
    severity: 'fault',
    text:
      `${repo}/${file}:${place?.line} relies on the ${kind} "${oneLine(identifier, 200)}", which ` +
      `${origin?.source.repo}/${origin?.source.file} introduces and the task does not state. ` +
      `With "${altered}" written there, the test "${oneLine(test, 200)}" ${failing}.`,
    identifier,
    repo,
    file,
    line: place?.line,
    test,
  };
}

/** Adds what running the tests shows to what reading them found. Where the two disagree, the run is believed. */
export async function withExecution(
  read: readonly Finding[],
  probes: readonly Probe[],
  prober: Prober,
): Promise<Checked> {
  const faults = read.filter(({ kind, severity }) => kind.startsWith('unstated-') && severity === 'fault');
  const { outcomes, evaluations } = await prober(probes, (probe) => faults.some((fault) => isAbout(probe, fault)));
  const kept = read.flatMap((finding): Finding | [] => {
    const seen = [...outcomes].flatMap(([probe, { is }]) => (isAbout(probe, finding) ? is : []));
    if (!finding.kind.startsWith('unstated-') || seen.length === 0) return finding;
    if (seen.includes('needed')) return [];
    if (seen.some((is) => is !== 'free')) return finding;
    return { ...finding, severity: 'note', text: `${finding.text} No graded test fails when it is altered, though.` };
  });
  const shown = [...outcomes].flatMap(([probe, outcome]) => (outcome.is === 'needed' ? findingOf(probe, outcome) : []));
  const count = (...kinds: Outcome['is'][]): number =>
    [...outcomes.values()].filter(({ is }) => kinds.includes(is)).length;
  const untried = count('untried');
  return {
    findings: [...shown, ...kept],
    tried: {
      alterations: { evaluated: count('free', 'needed'), of: probes.length },
      evaluations: { evaluated: evaluations, of: MOST_EVALUATIONS },
    },
    ...(untried > 0 && { unchecked: `${untried} alterations went untried in ${evaluations} evaluations` }),
  };
}
