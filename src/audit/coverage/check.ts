import type { Checked, Finding } from '../audit-record.ts';
import { contains, lineAt } from '../blocks.ts';
import type { Material } from '../material.ts';
import { SCALES, type Variant } from './planner.ts';
import { isWorthTrying, variantsOf } from './variants.ts';

/** The most evaluations to spend on one instance. */
export interface Budget {
  pieces: number;
  mutations: number;
}

export const DEFAULT_BUDGET: Budget = { pieces: 200, mutations: 20 };

/** Gives those of the variants with which every graded test still passes. */
export type FindSurvivors = (variants: readonly Variant[]) => Promise<Variant[]>;

/** One from each line in turn, and the lines from each file in turn, so that a small budget reaches everywhere. */
function spreadOut(variants: readonly Variant[]): Variant[] {
  const turns = new Map<string, number>();
  const turnOf = (key: string): number => turns.set(key, (turns.get(key) ?? 0) + 1).get(key) ?? 0;
  const ranked = variants.map((variant) => {
    const { repo, file, after = '' } = variant.change;
    const round = turnOf(`${repo}/${file}:${after.lastIndexOf('\n', variant.start)}`);
    return { variant, round, place: turnOf(`${round} ${repo}/${file}`) };
  });
  return ranked.sort((a, b) => a.round - b.round || a.place - b.place).map(({ variant }) => variant);
}

function findingOf({ scale, change, start, required, description, identifier }: Variant): Finding {
  const { repo, file, after = '' } = change;
  const line = lineAt(after, start);
  const named = identifier && !description.includes(identifier) ? `, ${identifier}` : '';
  return {
    kind: scale === 'mutation' ? 'surviving-mutation' : `untested-${scale}`,
    severity: required ? 'fault' : 'note',
    text: `No test fails when ${description} (${repo}/${file}:${line}${named}).`,
    identifier,
    repo,
    file,
    line,
  };
}

/** Whether the tests notice each piece of the reference being left out, and which small mutations they miss. */
export async function checkCoverage(
  material: Material,
  findSurvivors: FindSurvivors,
  budget: Budget,
): Promise<Checked> {
  const variants = await variantsOf(material);
  const tried = { pieces: { evaluated: 0, of: 0 }, mutations: { evaluated: 0, of: 0 } };
  const survivors: Variant[] = [];
  // A lesser finding must not hide a fault inside it.
  const isExplained = (variant: Variant): boolean =>
    survivors.some(
      (outer) => outer.change === variant.change && contains(outer, variant) && (outer.required || !variant.required),
    );

  for (const scale of SCALES) {
    const account = scale === 'mutation' ? 'mutations' : 'pieces';
    const chosen: Variant[] = [];
    for (const variant of spreadOut(variants.filter((one) => one.scale === scale && !isExplained(one)))) {
      const affordable = tried[account].evaluated + chosen.length < budget[account];
      if (affordable && !(await isWorthTrying(variant))) continue;
      tried[account].of++;
      if (affordable) chosen.push(variant);
    }
    tried[account].evaluated += chosen.length;
    const found = (await findSurvivors(chosen)).sort((a, b) => b.end - b.start - (a.end - a.start));
    for (const variant of found) if (!isExplained(variant)) survivors.push(variant);
  }

  const findings = survivors.sort((a, b) => Number(b.required) - Number(a.required)).map(findingOf);
  const untried = tried.pieces.of - tried.pieces.evaluated;
  return {
    findings,
    tried,
    ...(untried > 0 && { unchecked: `${untried} of the reference's pieces went untried: raise --pieces` }),
  };
}
