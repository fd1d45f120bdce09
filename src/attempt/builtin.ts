import { generateText, type ModelMessage, type ToolResultPart } from 'ai';
import { InfrastructureError, messageOf } from '../instance/errors.ts';
import type { StopReason } from '../instance/trial.ts';
import type { Gateway } from '../model/gateway.ts';
import { buffered, callOptions } from '../model/sdk.ts';
import { shortenOutput, type Toolbox, toolsOf, useTool } from './builtin-tools.ts';

const NOTE_CHARACTERS = 400;
const CUT_OFF = 'Your reply was cut off, or was empty. Go on, in smaller steps.';
const BEGUN =
  'You have begun already, and your context filled up. These were your latest steps, shortened. ' +
  '`git status` and `git diff` show all that you have done.';
const MAX_NUDGES = 3;
/** Anthropic caches a conversation only up to a mark. The other providers need none. */
const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** Lockstep's own agent: it asks the model, runs the tools that it calls, and ends when it calls none. */
export async function runBuiltin(
  toolbox: Toolbox,
  { gateway, prompt }: { gateway: Gateway; prompt: string },
  log: (text: string) => void,
): Promise<StopReason> {
  const settings = { ...(await through(gateway)), tools: toolsOf(toolbox) };
  /** It is only ever added to: providers sign a model's thinking together with all that came before it. */
  let messages: ModelMessage[] = [{ role: 'user', content: prompt }];
  /** A short account of each step, with which a new conversation begins when this one is full. */
  let notes: string[] = [];
  let nudges = 0;

  while (!toolbox.stop.aborted && !toolbox.session.lost) {
    const reply = await generateText({ ...settings, messages: withCacheMark(messages) }).catch((error: unknown) => ({
      error,
    }));
    if (toolbox.stop.aborted) break;
    const { failure, shortfall } = gateway.meter;
    if (shortfall === 'refused' && (!failure || failure.cause === 'refusal')) return 'refused';
    if (failure?.cause === 'context') {
      notes = latestWithin(notes, (JSON.stringify(messages).length - JSON.stringify(prompt).length) / 2);
      if (notes.length === 0) return 'context-limit';
      messages = [{ role: 'user', content: [prompt, BEGUN, ...notes].join('\n\n') }];
      continue;
    }
    // The request was ours, so any other failure is not the model's doing.
    if (failure || 'error' in reply) {
      const problem = failure?.problem ?? messageOf('error' in reply && reply.error);
      throw new InfrastructureError(`The model gave no answer: ${problem}`);
    }

    log(reply.text);
    if (reply.text.trim()) notes.push(shortenOutput(reply.text, NOTE_CHARACTERS));
    // Providers refuse thinking that is sent back with nothing after it.
    if (reply.text.trim() || reply.toolCalls.length > 0) messages.push(...reply.response.messages);
    const results: ToolResultPart[] = [];
    // The SDK has already answered a call whose name or arguments are wrong.
    for (const { toolCallId, toolName, input } of reply.toolCalls.filter((call) => !call.invalid)) {
      if (toolbox.stop.aborted || toolbox.session.lost) break;
      const value = await useTool(toolbox, toolName, input);
      const step = [`${toolName} ${JSON.stringify(input)}`, value];
      log(step.join('\n'));
      notes.push(step.map((text) => shortenOutput(text, NOTE_CHARACTERS)).join('\n'));
      results.push({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } });
    }
    if (results.length > 0) messages.push({ role: 'tool', content: results });

    if (reply.toolCalls.length > 0) nudges = 0;
    else if ((reply.text.trim() && !shortfall) || nudges++ === MAX_NUDGES) return 'finished';
    else messages.push({ role: 'user', content: CUT_OFF });
  }
  return 'crashed';
}

/** The latest notes that fit in so many characters of a request. */
function latestWithin(notes: readonly string[], characters: number): string[] {
  let left = characters - BEGUN.length;
  return notes.slice(
    notes.findLastIndex((note) => {
      left -= JSON.stringify(note).length + 2;
      return left < 0;
    }) + 1,
  );
}

function withCacheMark(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message, at) =>
    at === messages.length - 1 ? { ...message, providerOptions: CACHE_MARK } : message,
  );
}

/** The same way as every other agent's, so that it is metered and recorded in the same way. */
export function through(gateway: Gateway): ReturnType<typeof callOptions> {
  return callOptions(
    gateway.model,
    buffered((request, sink) => gateway.call(request, sink)),
  );
}
