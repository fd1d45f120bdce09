import type { AgentSpec } from '../attempt/attempt.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import type { RunPlan } from './run.ts';
import { trialKey } from './trial-key.ts';

export interface AgentRunOptions {
  agent: AgentSpec;
  /** The agent's name in results. */
  label?: string;
  attempts?: number;
}

export function agentPlan(instances: readonly Instance[], executor: Executor, options: AgentRunOptions): RunPlan {
  const { agent, label = agent.kind, attempts = 1 } = options;
  const untold = agent.kind === 'command' && instances.find(({ task }) => task.trim() === '');
  if (untold) throw new InputError(`${untold.dir}/task.md is missing or empty, so the agent would be told nothing`);
  return {
    instances,
    settings: { agent, label, attempts },
    trialsOf: ({ id }) => Array.from({ length: attempts }, (_, index) => trialKey(id, label, index + 1)),
    obtain: (_, instance) => executor.attempt({ instance, agent }),
  };
}
