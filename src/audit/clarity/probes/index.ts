import type { Reliance } from '../../../analysis/reliances/index.ts';
import { type Source, sourceOf } from '../../../analysis/source.ts';
import { InfrastructureError } from '../../../instance/errors.ts';
import type { Executor } from '../../../jobs/executor.ts';
import type { Workbench } from '../../../workspace/workbench.ts';
import type { Material } from '../../material.ts';
import { evaluateReference, hurried, STALE_REFERENCE } from '../../trying.ts';
import { nameProbes } from './names.ts';
import { numberProbes } from './numbers.ts';
import type { Probe, Reading } from './probe.ts';
import { type Searched, search } from './search.ts';
import { textProbes } from './texts.ts';
import { type Token, tokensOf } from './tokens.ts';
import { failuresOf, trialsOn } from './trials.ts';

export const MOST_EVALUATIONS = 60;

/** Tries the probes. `isSure` is as for `search`. */
export type Prober = (probes: readonly Probe[], isSure: (probe: Probe) => boolean) => Promise<Searched>;

export interface Sources {
  reference: Source[];
  tests: Source[];
}

async function tokensBySource(sources: Sources, side: keyof Sources): Promise<Map<Source, Token[]>> {
  const tokens = new Map<Source, Token[]>();
  for (const source of sources[side]) tokens.set(source, await tokensOf(source, side));
  return tokens;
}

/** What the reference introduces and the tests mention, where the task does not state it. */
export async function probesOf(
  { task, base }: Pick<Material, 'task' | 'base'>,
  sources: Sources,
  reliances: readonly Reliance[],
): Promise<Probe[]> {
  const [reference, tests] = [await tokensBySource(sources, 'reference'), await tokensBySource(sources, 'tests')];
  const earlier: Token[][] = [];
  for (const { repo, file, before, after } of sources.reference) {
    earlier.push(await tokensOf(await sourceOf({ repo, file, before: after, after: before }), 'reference'));
  }
  const reading: Reading = { task, base, reference, tests, earlier: earlier.flat() };
  const names = nameProbes(reading, reliances);
  const isName = ({ identifier }: Probe): boolean => names.some((name) => name.identifier === identifier);
  return [...names, ...textProbes(reading).filter((probe) => !isName(probe)), ...numberProbes(reading)];
}

export function proberOn(
  { instance, repos }: Workbench,
  material: Material,
  graded: readonly string[],
  executor: Executor,
  onEvaluated: () => void = () => {},
): Prober {
  return async (probes, isSure) => {
    if (probes.length === 0) return { outcomes: new Map(), evaluations: 0 };
    const quick = hurried(instance, await evaluateReference(instance, executor));
    const trials = trialsOn({ instance: quick, repos }, material, graded, executor, onEvaluated);
    const searched = await search(probes, trials, MOST_EVALUATIONS, isSure);
    // If the reference itself failed here, nothing could ever be shown to be free.
    if (![...searched.outcomes.values()].some(({ is }) => is === 'free')) {
      const failures = failuresOf(await evaluateReference(quick, executor, true), graded);
      if (failures.size > 0) throw new InfrastructureError(STALE_REFERENCE);
      searched.evaluations++;
    }
    return searched;
  };
}
