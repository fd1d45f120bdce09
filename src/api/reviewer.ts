import { InputError } from '../instance/errors.ts';
import { agentName } from '../run/agent-plan.ts';
import type { Reviewer } from '../run/ask.ts';
import { checkCanAnswer } from '../run/consult.ts';
import { agentSetupOf } from './agent-setup.ts';
import type { BaseOptions, ReviewerOptions } from './options.ts';

export async function reviewerOf(options: ReviewerOptions, { onNotice }: BaseOptions): Promise<Reviewer> {
  if (options.prompt)
    throw new InputError('--prompt is for an agent that solves a task. A reviewer has its own brief.');
  const setup = await agentSetupOf({ ...options, onNotice });
  checkCanAnswer(setup);
  return { name: options.label ?? [agentName(setup.agent), setup.model].filter(Boolean).join(' with '), setup };
}
