import { changedRepos, type Instance, type Patches } from '../instance/instance.ts';
import { type Effort, type StopReason, UNKNOWN_EFFORT } from '../instance/trial.ts';
import { secondsSince } from '../sandbox/deadline.ts';
import type { ExecResult } from '../sandbox/sandbox.ts';
import type { Workbench } from '../workspace/workbench.ts';
import { openAgentWorkspace, type Work } from './agent-workspace.ts';

export type AgentSpec = { kind: 'none' } | { kind: 'reference' } | { kind: 'command'; command: string };

export interface AttemptJob {
  instance: Instance;
  agent: AgentSpec;
}

export interface Attempt extends Work {
  effort: Effort;
  log: string;
}

/** Gives an agent its turn. Whatever ends the turn, what it left is returned. */
export async function attempt(bench: Workbench, { agent }: AttemptJob, signal: AbortSignal): Promise<Attempt> {
  if (agent.kind === 'command') return runCommand(bench, agent.command, signal);
  return submitted(agent.kind === 'reference' ? await referencePatches(bench) : {});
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

async function runCommand(bench: Workbench, command: string, signal: AbortSignal): Promise<Attempt> {
  const start = performance.now();
  const { session, taskFile, capture } = await openAgentWorkspace(bench, signal);
  try {
    const environment = secondsSince(start);
    const timeoutSeconds = bench.instance.manifest.limits.agentSeconds;
    const result = await session.exec(command, { timeoutSeconds, env: { LOCKSTEP_TASK: taskFile } });
    const effort = {
      ...UNKNOWN_EFFORT,
      stopReason: stopReasonOf(result),
      seconds: { environment, agent: result.seconds },
    };
    return { ...(await capture()), effort, log: result.log };
  } finally {
    await session.close();
  }
}

function stopReasonOf({ timedOut, exitCode }: ExecResult): StopReason {
  if (timedOut) return 'time-limit';
  return exitCode === 0 ? 'finished' : 'crashed';
}
