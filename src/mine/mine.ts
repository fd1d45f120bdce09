import { cloneOf, openClones } from '../git/clones.ts';
import { InputError } from '../instance/errors.ts';
import { candidatesFrom } from './candidates.ts';
import { isWithinPeriod } from './change.ts';
import { mineClones } from './clones/mine-clones.ts';
import type { MinedCandidate } from './formats.ts';
import { Funnel, type FunnelStep } from './funnel.ts';
import { ChangeGraph } from './graph.ts';
import type { MiningContext } from './source.ts';

export interface MineOptions {
  repos?: readonly string[];
  orgs?: readonly string[];
  ecosystems?: readonly string[];
  clones?: readonly string[];
  since?: Date;
  until?: Date;
  minScore?: number;
  onWarning?(message: string): void;
  onProgress?(text: string): void;
  signal?: AbortSignal;
}

export interface MineResult {
  candidates: MinedCandidate[];
  funnel: FunnelStep[];
  requests?: number;
}

export async function mine(options: MineOptions): Promise<MineResult> {
  const context: MiningContext = {
    period: {
      since: (options.since?.getTime() ?? -Infinity) / 1000,
      until: (options.until?.getTime() ?? Infinity) / 1000,
    },
    funnel: new Funnel(),
    warn: (message) => options.onWarning?.(message),
    progress: (text) => options.onProgress?.(text),
    signal: options.signal,
  };
  if (!options.clones?.length) throw new InputError('name the clones to mine with --clones');
  const clones = await openClones(options.clones ?? []);
  const found = await mineClones(clones, context);
  const graph = new ChangeGraph(found.canSpan);
  for (const link of found.links) graph.add(link);
  const proposals = graph
    .downstreams()
    .filter((change) => isWithinPeriod(change, context.period))
    .flatMap((change) => graph.proposalsFor(change));
  const candidates = candidatesFrom(proposals, context.funnel, {
    minScore: options.minScore ?? 0.2,
    urlOf: (repo) => cloneOf(clones, repo)?.url,
  });
  return { candidates, funnel: context.funnel.steps };
}
