import { isScored, type Trial } from '../instance/trial.ts';

type Counted = Pick<Trial, 'instance' | 'agent' | 'status'>;

export interface Tally {
  trials: number;
  resolved: number;
  errors: number;
  pending: number;
  passAt1: number | null;
}

export interface Summary extends Tally {
  agents: Record<string, Tally>;
}

/** The mean over instances of resolved / scored attempts; null where nothing was scored. */
export function passAt1(trials: readonly Counted[]): number | null {
  const counts = new Map<string, { resolved: number; scored: number }>();
  for (const trial of trials.filter(isScored)) {
    const key = JSON.stringify([trial.agent, trial.instance]);
    const { resolved, scored } = counts.get(key) ?? { resolved: 0, scored: 0 };
    counts.set(key, { resolved: resolved + Number(trial.status === 'resolved'), scored: scored + 1 });
  }
  if (counts.size === 0) return null;
  return [...counts.values()].reduce((sum, { resolved, scored }) => sum + resolved / scored, 0) / counts.size;
}

function tally(trials: readonly Counted[]): Tally {
  const count = (status: Trial['status']): number => trials.filter((trial) => trial.status === status).length;
  return {
    trials: trials.length,
    resolved: count('resolved'),
    errors: count('error'),
    pending: count('pending'),
    passAt1: passAt1(trials),
  };
}

export function summarize(trials: readonly Counted[]): Summary {
  const byAgent = new Map<string, Counted[]>();
  for (const trial of trials) {
    const group = byAgent.get(trial.agent) ?? [];
    group.push(trial);
    byAgent.set(trial.agent, group);
  }
  return { ...tally(trials), agents: Object.fromEntries([...byAgent].map(([agent, group]) => [agent, tally(group)])) };
}
