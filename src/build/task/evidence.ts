import type { Probe } from '../../audit/clarity/probes/probe.ts';
import type { Outcome } from '../../audit/clarity/probes/search.ts';
import { distinct } from '../../common/collections.ts';
import { oneLine } from '../../common/text.ts';
import type { Proven } from './interface.ts';
import type { Section } from './render.ts';

// Reading the tests shows what they may rely on. Running them on altered references shows what they do.

/** Whether a listed name or text is what a probe alters. */
export function lists(listed: string, { kind, identifier, alterations: [{ reference }] }: Probe): boolean {
  if (listed === identifier) return true;
  const isOwnString = reference.some(({ source }) => source.literals.some(({ text }) => text === listed));
  return kind !== 'name' && kind !== 'format' && isOwnString && listed.includes(identifier);
}

export const guessesIn = (sections: readonly Section[]): string[] =>
  sections.flatMap(({ needs }) => [...needs.names, ...needs.literals]);

export function withoutGuesses(sections: readonly Section[]): Section[] {
  return sections.map((section) => ({ ...section, needs: { ...section.needs, names: [], literals: [] } }));
}

function provenBy({ kind, identifier }: Probe, { alteration }: Outcome & { is: 'needed' }): [string, Proven][] {
  return alteration.reference.slice(0, 1).map(({ source, line }) => {
    const home = source.outline?.definitions.findLast(
      (each) => each.name !== identifier && each.kind !== 'field' && each.line <= line && line <= each.endLine,
    );
    const within = home?.public ? [home.owner, home.name].filter(Boolean).join('.') : undefined;
    const whole = source.literals.find(
      (each) => each.line === line && !each.isPattern && each.text.includes(identifier),
    );
    // A bare number or mark says nothing without the line that it stands in.
    const isBare = !whole && !/\p{L}{2}/u.test(identifier);
    const text =
      kind === 'name' ? identifier : isBare ? oneLine(source.lines[line - 1] ?? '', 160) : (whole?.text ?? identifier);
    return [source.repo, { as: kind === 'name' ? 'name' : isBare ? 'line' : 'text', text, path: source.file, within }];
  });
}

/** Takes out what no graded test noticed the loss of, and adds what one did. */
export function withEvidence(sections: readonly Section[], outcomes: ReadonlyMap<Probe, Outcome>): Section[] {
  const isKept = (listed: string): boolean => {
    const seen = [...outcomes].flatMap(([probe, { is }]) => (lists(listed, probe) ? is : []));
    return seen.length === 0 || seen.some((is) => is !== 'free');
  };
  const guesses = guessesIn(sections);
  const proven = [...outcomes].flatMap(([probe, outcome]) =>
    outcome.is === 'needed' && !guesses.some((listed) => lists(listed, probe)) ? provenBy(probe, outcome) : [],
  );
  return sections.map(({ name, intent, needs }) => {
    const own = distinct(
      proven.flatMap(([repo, each]) => (repo === name ? each : [])),
      ({ text }) => text,
    );
    const [names = [], literals = []] = [needs.names, needs.literals].map((listed) => listed.filter(isKept));
    return { name, intent, needs: { ...needs, names, literals, proven: own } };
  });
}
