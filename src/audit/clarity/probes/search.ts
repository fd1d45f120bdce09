import { mentions } from '../../../common/text.ts';
import type { Alteration, Probe } from './probe.ts';

/** The graded tests that do not pass, each with what was said of it. */
export type Failures = Map<string, string>;

export interface Trials {
  /** The hidden tests as they are, on the reference with these alterations. */
  plain(alterations: readonly Alteration[]): Promise<Failures>;
  /** The same, with the tests altered to agree. What still fails shows that the alteration broke the reference. */
  agreeing(alteration: Alteration): Promise<Failures>;
}

export type Outcome =
  | { is: 'free' | 'untried' }
  /** It could not be altered without breaking the reference, so something other than the tests may dictate it. */
  | { is: 'fixed' }
  | { is: 'needed'; tests: string[]; alteration: Alteration };

export interface Searched {
  outcomes: Map<Probe, Outcome>;
  evaluations: number;
}

/** Those that the failures name, apart from the rest. Where that tells nothing, halves. */
function divide(probes: readonly Probe[], failures: Failures): Probe[][] {
  const said = [...new Set(failures.values())].join('\n');
  for (const wordOf of [({ altered }: Probe) => altered, ({ identifier }: Probe) => identifier]) {
    const named = probes.filter((probe) => /^\p{L}|^_/u.test(wordOf(probe)) && mentions(said, wordOf(probe)));
    if (named.length === 0 || named.length > Math.max(1, probes.length / 2)) continue;
    return [...named.map((probe) => [probe]), probes.filter((probe) => !named.includes(probe))];
  }
  const half = Math.ceil(probes.length / 2);
  return [probes.slice(0, half), probes.slice(half)];
}

/**
 * Finds which probes the tests lean on, by trying many at once and dividing what fails.
 * `isSure` says that reading the code has already shown a probe to be the reference's own choice.
 */
export async function search(
  probes: readonly Probe[],
  trials: Trials,
  budget: number,
  isSure: (probe: Probe) => boolean,
): Promise<Searched> {
  const outcomes = new Map<Probe, Outcome>(probes.map((probe) => [probe, { is: 'untried' }]));
  let evaluations = 0;
  const counted = (trial: Promise<Failures>): Promise<Failures> => {
    evaluations++;
    return trial;
  };

  const settle = async (probe: Probe, first: Failures): Promise<Outcome> => {
    for (const [index, alteration] of probe.alterations.entries()) {
      const failures = index === 0 ? first : await counted(trials.plain([alteration]));
      if (failures.size === 0) break;
      const broken = isSure(probe) ? new Map() : await counted(trials.agreeing(alteration));
      const tests = [...failures.keys()].filter((test) => !broken.has(test));
      // A text can be altered in too few of the tests' places. A rename that leaves any test failing is no rename.
      const isShown = probe.kind === 'name' ? tests.length === failures.size : tests.length > 0;
      if (isShown) return { is: 'needed', tests, alteration };
    }
    return { is: 'fixed' };
  };

  const visit = async (group: readonly Probe[], known?: Failures): Promise<boolean> => {
    const [only] = group;
    if (!only || evaluations >= budget) return Boolean(only);
    const failures =
      (group.length > 1 && known) || (await counted(trials.plain(group.map(({ alterations }) => alterations[0]))));
    if (failures.size === 0) for (const probe of group) outcomes.set(probe, { is: 'free' });
    else if (group.length === 1) outcomes.set(only, await settle(only, failures));
    else {
      let isExplained = false;
      const parts = divide(group, failures).filter((part) => part.length > 0);
      // If all the others pass, the last part is known to fail.
      for (const part of parts) {
        const hasFailed = await visit(part, part === parts.at(-1) && !isExplained ? failures : undefined);
        isExplained ||= hasFailed;
      }
    }
    return failures.size > 0;
  };

  await visit(probes);
  return { outcomes, evaluations };
}
