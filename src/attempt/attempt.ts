import { changedRepos, type Patches } from '../instance/instance.ts';
import { UNKNOWN_EFFORT } from '../instance/trial.ts';
import { secondsSince } from '../sandbox/deadline.ts';
import type { Workbench, WorkbenchOptions } from '../workspace/workbench.ts';
import { openAgentWorkspace, viewFor } from './agent-workspace.ts';
import type { Attempt, AttemptJob, AttemptWatcher } from './job.ts';
import type { OpenTurn } from './outside/protocol.ts';

export type { AgentSpec, Attempt, AttemptJob, AttemptWatcher } from './job.ts';

export interface AttemptOptions extends WorkbenchOptions {
  watcher?: AttemptWatcher | undefined;
  onTurn?: ((turn: OpenTurn) => void) | undefined;
}

/** Gives an agent its turn. Whatever limit ends the turn, what it left is returned. */
export async function attempt(bench: Workbench, job: AttemptJob, options: AttemptOptions): Promise<Attempt> {
  if (job.agent.kind === 'none') return submitted({});
  if (job.agent.kind !== 'reference') return runAgent(bench, job, options);
  const patches = Object.entries(await referencePatches(bench));
  return submitted(Object.fromEntries(patches.filter(([repo]) => repo === (job.focus?.repo ?? repo))));
}

/** An attempt that was made elsewhere, or needed no environment. */
export function submitted(patches: Patches): Attempt {
  return { patches, setAside: [], effort: { ...UNKNOWN_EFFORT, stopReason: 'finished' }, log: '' };
}

export async function referencePatches({ instance, repos }: Workbench): Promise<Patches> {
  const changed = repos.filter(({ name }) => changedRepos(instance).includes(name));
  return Object.fromEntries(
    await Promise.all(changed.map(async ({ name, reference }) => [name, await reference.patch()])),
  );
}

async function runAgent(bench: Workbench, job: AttemptJob, options: AttemptOptions): Promise<Attempt> {
  const [{ Turn }, { findCopies, installStep }] = await Promise.all([import('./turn.ts'), import('./presets.ts')]);
  const { signal, watcher, onTurn } = options;
  const start = performance.now();
  const step = job.agent.kind === 'preset' ? await installStep(job.agent.name, job.agent.preset, options) : undefined;
  const environment = step ? await bench.environment.extend(step, options) : bench.environment;
  const install = secondsSince(start);

  const opening = performance.now();
  const { session, capture, checkpoint } = await openAgentWorkspace({ ...bench, environment }, signal, viewFor(job));
  try {
    const copies = step ? await findCopies(session, changedRepos(job.instance)) : [];
    const before = { ...(step && { install }), environment: secondsSince(opening) };
    // What a pinned repository's Compose file defines is known only once that is checked out.
    const assigned = { ...job, instance: { ...job.instance, services: bench.instance.services } };
    const turn = await new Turn(session, assigned, {
      signal,
      watcher,
      onTurn,
      checkpoint,
      isolated: environment.isolated,
    }).run();
    const capturing = performance.now();
    const work = await capture();
    const seconds = { ...before, ...turn.effort.seconds, capture: secondsSince(capturing) };
    const notes = copies.map((copy) => `[lockstep] The agent's install has a copy of a task's package: ${copy}\n`);
    return {
      ...turn,
      ...work,
      effort: { ...turn.effort, seconds },
      log: notes.join('') + turn.log,
      flags: [...(turn.flags ?? []), ...(copies.length > 0 ? ['agent-has-copy' as const] : [])],
    };
  } finally {
    await session.close();
  }
}
