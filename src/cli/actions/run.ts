import type { AgentSpec } from '../../attempt/attempt.ts';
import { InputError } from '../../instance/errors.ts';
import { agentPlan } from '../../run/agent-plan.ts';
import { executeRun } from '../../run/run.ts';
import { loadInstances } from '../../store/instances.ts';
import type { RunFlags } from '../commands/run.ts';
import { executorFor } from '../execution.ts';
import { finishRun, showProgress } from '../print/run.ts';

export async function run(paths: string[], flags: RunFlags): Promise<void> {
  const agent = agentOf(flags);
  const instances = await loadInstances(paths, flags);
  const executor = await executorFor(flags, { scripted: agent.kind !== 'command' });
  const plan = agentPlan(instances, executor, { agent, label: flags.label, attempts: flags.attempts });
  finishRun(await executeRun(plan, executor, flags.out, showProgress()), flags.json);
}

function agentOf({ agent, agentCommand }: RunFlags): AgentSpec {
  if (agent === 'command') {
    if (!agentCommand) throw new InputError('--agent command needs --agent-command');
    return { kind: agent, command: agentCommand };
  }
  if (agent !== 'reference' && agent !== 'none')
    throw new InputError(`there is no agent "${agent}": use reference, none or command`);
  if (agentCommand) throw new InputError('--agent-command goes with --agent command');
  return { kind: agent };
}
