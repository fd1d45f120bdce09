import { generateText, type ModelMessage, type ToolResultPart } from 'ai';
import { InfrastructureError, messageOf } from '../instance/errors.ts';
import type { StopReason } from '../instance/trial.ts';
import type { ModelId } from '../model/endpoint.ts';
import type { Gateway } from '../model/gateway.ts';
import { languageModel, outputLimit, type Transport } from '../model/sdk.ts';
import { shortenOutput, type Toolbox, toolsOf, useTool } from './builtin-tools.ts';

const OLD_OUTPUT_CHARACTERS = 400;
const CUT_OFF = 'Your reply was cut off, or was empty. Go on, in smaller steps.';
const FORGOTTEN = 'Your earliest steps were removed to make room. `git status` and `git diff` show what you have done.';
const MAX_NUDGES = 3;
/** Anthropic caches a conversation only up to a mark. The other providers need none. */
const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** Lockstep's own agent: it asks the model, runs the tools that it calls, and ends when it calls none. */
export async function runBuiltin(
  toolbox: Toolbox,
  { gateway, model: id, prompt }: { gateway: Gateway; model: ModelId; prompt: string },
  log: (text: string) => void,
): Promise<StopReason> {
  const model = await languageModel(id, through(gateway));
  const settings = { model, tools: toolsOf(toolbox), maxRetries: 0, ...outputLimit(id) };
  /** Each is a reply with what followed it. */
  let turns: ModelMessage[][] = [];
  let opening = prompt;
  let nudges = 0;

  while (!toolbox.stop.aborted && !toolbox.session.lost) {
    const messages = withCacheMark([{ role: 'user', content: opening }, ...turns.flat()]);
    const reply = await generateText({ ...settings, messages }).catch((error: unknown) => ({ error }));
    if (toolbox.stop.aborted) break;
    if ('error' in reply) {
      // The request was ours, so any other refusal is not the model's doing.
      if (gateway.meter.failure?.cause !== 'context') {
        throw new InfrastructureError(
          `The model gave no answer: ${gateway.meter.failure?.problem ?? messageOf(reply.error)}`,
        );
      }
      if (turns.length === 0) return 'context-limit';
      const kept = makeRoom(turns);
      if (kept.length < turns.length) opening = `${prompt}\n\n${FORGOTTEN}`;
      if (kept.length === 0) return 'context-limit';
      turns = kept;
      continue;
    }

    log(reply.text);
    const turn: ModelMessage[] = [...reply.response.messages];
    const results: ToolResultPart[] = [];
    // The SDK has already answered a call whose name or arguments are wrong.
    for (const { toolCallId, toolName, input } of reply.toolCalls.filter((call) => !call.invalid)) {
      if (toolbox.stop.aborted || toolbox.session.lost) break;
      const value = await useTool(toolbox, toolName, input);
      log(`${toolName} ${JSON.stringify(input)}\n${value}`);
      results.push({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } });
    }
    if (results.length > 0) turn.push({ role: 'tool', content: results });

    if (reply.toolCalls.length > 0) nudges = 0;
    else if ((reply.text.trim() && reply.finishReason !== 'length') || nudges++ === MAX_NUDGES) return 'finished';
    else turn.push({ role: 'user', content: CUT_OFF });
    turns.push(turn);
  }
  return 'crashed';
}

/** For a full context: shortens old output; failing that, forgets the older half; at last, shortens the latest output. */
function makeRoom(turns: readonly ModelMessage[][]): ModelMessage[][] {
  const size = (some: readonly ModelMessage[][]): number => JSON.stringify(some).length;
  const [older, latest] = [turns.slice(0, -1), turns.slice(-1)];
  const shortened = older.length > 0 ? [...older.map(withShortOutput), ...latest] : latest.map(withShortOutput);
  return size(shortened) < 0.9 * size(turns) ? shortened : turns.slice(Math.ceil(turns.length / 2));
}

function withShortOutput(turn: readonly ModelMessage[]): ModelMessage[] {
  return turn.map((message) => {
    if (message.role !== 'tool') return message;
    const content = message.content.map((part) =>
      part.type === 'tool-result' && part.output.type === 'text'
        ? { ...part, output: { ...part.output, value: shortenOutput(part.output.value, OLD_OUTPUT_CHARACTERS) } }
        : part,
    );
    return { ...message, content };
  });
}

function withCacheMark(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message, at) =>
    at === messages.length - 1 ? { ...message, providerOptions: CACHE_MARK } : message,
  );
}

/** The same way as every other agent's, so that it is metered and recorded in the same way. */
export function through(gateway: Gateway): Transport {
  return async (request) => {
    const answer = { status: 502, body: '' };
    await gateway.call(request, {
      begin: (status) => Object.assign(answer, { status }),
      write: (body) => Object.assign(answer, { body: answer.body + body }),
    });
    return new Response(answer.body, { status: answer.status, headers: { 'content-type': 'application/json' } });
  };
}
