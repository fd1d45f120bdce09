import type { TrajectoryStep } from '../instance/trajectory.ts';
import type { ModelSettings } from '../instance/trial.ts';
import { keyOf } from '../store/files.ts';
import type { Message, Reply } from './protocols/protocol.ts';

type ToolResult = Extract<Message, { role: 'tool' }>;

/** Builds a trajectory's steps from the calls that pass the gateway, so that no agent has to report on itself. */
export class Recorder {
  readonly steps: TrajectoryStep[] = [];
  /** Keys of the requests and of the messages that are already recorded. */
  readonly #seen = new Set<string>();

  /** Each request repeats the conversation so far. What follows the model's last turn is new, as is any unseen text. */
  request(conversation: readonly Message[]): void {
    if (!this.#isFirst(conversation)) return;
    const lastTurn = conversation.findLastIndex(({ role }) => role === 'agent');
    for (const [index, message] of conversation.entries()) {
      if (message.role === 'agent') continue;
      if (message.role === 'tool') {
        if (index > lastTurn) this.#attach(message);
      } else if (message.text) {
        const unseen = this.#isFirst(message);
        const saidAgain = message.role === 'user' && lastTurn >= 0 && index > lastTurn;
        if (unseen || saidAgain) this.#add({ source: message.role, message: message.text });
      }
    }
  }

  reply(
    { text, reasoning, calls, tokens, shortfall }: Reply,
    call: { model: string; asked: string; costUsd: number | null; sent: ModelSettings },
  ): void {
    const stepId = this.steps.length + 1;
    const named = calls.map((tool, at) => ({ ...tool, tool_call_id: tool.tool_call_id || `step-${stepId}-${at + 1}` }));
    const metrics = tokens && {
      prompt_tokens: tokens.inputTokens,
      cached_tokens: tokens.cachedTokens,
      completion_tokens: tokens.outputTokens,
      ...(call.costUsd !== null && { cost_usd: call.costUsd }),
      ...(tokens.cacheWriteTokens > 0 && { extra: { cache_write_tokens: tokens.cacheWriteTokens } }),
    };
    const extra = {
      ...(call.asked && call.asked !== call.model && { requested_model: call.asked }),
      ...(shortfall && { shortfall }),
    };
    this.#add({
      source: 'agent',
      model_name: call.model,
      ...(call.sent.reasoningEffort && { reasoning_effort: call.sent.reasoningEffort }),
      message: text,
      ...(reasoning && { reasoning_content: reasoning }),
      ...(named.length > 0 && { tool_calls: named }),
      ...(metrics && { metrics }),
      ...(Object.keys(extra).length > 0 && { extra }),
    });
  }

  #isFirst(value: unknown): boolean {
    const before = this.#seen.size;
    return this.#seen.add(keyOf(value)).size > before;
  }

  #add(step: Omit<TrajectoryStep, 'step_id'>): void {
    this.steps.push({ step_id: this.steps.length + 1, timestamp: new Date().toISOString(), ...step });
  }

  /** To the latest call that waits for it: by id, or by name where the protocol has no ids or the agent changed them. */
  #attach({ callId, name, text }: ToolResult): void {
    const known = this.steps.some((step) => step.tool_calls?.some((call) => call.tool_call_id === callId));
    for (const step of this.steps.toReversed()) {
      const results = step.observation?.results ?? [];
      const call = step.tool_calls?.find(
        ({ tool_call_id: id, function_name }) =>
          (known ? id === callId : (name ?? function_name) === function_name) &&
          !results.some((result) => result.source_call_id === id),
      );
      if (!call) continue;
      step.observation = { results: [...results, { source_call_id: call.tool_call_id, content: text }] };
      return;
    }
  }
}
