import { keepAudited } from '../../audit/audit-record.ts';
import { agentPlan, isScripted } from '../../run/agent-plan.ts';
import { executeRun } from '../../run/run.ts';
import { selectInstances } from '../../run/select.ts';
import { loadInstances } from '../../store/instances.ts';
import { agentSetupOf } from '../agent-setup.ts';
import type { RunFlags } from '../commands/run.ts';
import { executorFor } from '../execution.ts';
import { finishRun, showProgress } from '../print/run.ts';
import { note } from '../terminal.ts';

export async function run(paths: string[], flags: RunFlags): Promise<void> {
  const { label, attempts, mode, maxCost, revealTests } = flags;
  const setup = await agentSetupOf(flags);
  const all = await loadInstances(paths, flags);
  const executor = await executorFor(flags, { scripted: isScripted(setup.agent) });
  const selected = await selectInstances(all, flags, executor);
  const instances = flags.audited ? await keepAudited(selected, note) : selected;
  const plan = agentPlan(instances, executor, { ...setup, label, attempts, mode, revealTests, maxCostUsd: maxCost });
  finishRun(await executeRun(plan, executor, flags.out, showProgress()), flags.json);
}
