import { type Fields, fields, list, text, textOf } from './fields.ts';

/** The names under which servers give a model's reasoning. Each wants its own back, and some refuse the others. */
const REASONING = ['reasoning_content', 'reasoning', 'reasoning_details'];
const UNKNOWN_FIELD = /unsupported|not (supported|permitted|allowed)|unknown|unrecognized|extra|is included/i;

interface Said {
  reasoning: Fields;
  /** By the call's id. Gemini's thought signature is in it. */
  extras: Map<unknown, unknown>;
}

/**
 * Chat Completions has no standard place for reasoning, and an agent behind the gateway cannot tell which server it
 * speaks to. So the gateway keeps what came with each of one trial's answers, and sends it back as it came.
 */
export class ChatMemory {
  /** Some servers use an id again, so a key can have several. */
  readonly #said = new Map<string, Said[]>();
  readonly #refused = new Set<string>();

  /** From the message of a whole answer, or the deltas of a stream. */
  keep(parts: readonly Fields[]): void {
    const calls = parts.flatMap((part) => list(part.tool_calls));
    const details = joinDetails(parts.flatMap((part) => list(part.reasoning_details)));
    const reasoning = REASONING.flatMap((name) => {
      if (name === 'reasoning_details') return details.length > 0 ? [[name, details]] : [];
      const pieces = parts.map((part) => part[name]).filter((piece) => typeof piece === 'string');
      return pieces.length > 0 ? [[name, pieces.join('')]] : [];
    });
    const idOf = ({ id, index }: Fields): unknown => id || calls.find((call) => call.index === index)?.id;
    const extras = new Map(calls.filter((call) => call.extra_content).map((call) => [idOf(call), call.extra_content]));
    const key = keyOf({ tool_calls: calls, content: parts.map((part) => textOf(part.content)).join('') });
    this.#said.set(key, [...(this.#said.get(key) ?? []), { reasoning: Object.fromEntries(reasoning), extras }]);
  }

  restore(body: Fields): Fields {
    if (!Array.isArray(body.messages)) return body;
    // From the end, since an agent that makes room drops the start.
    const later = new Map<string, number>();
    const messages = body.messages.toReversed().map((given: unknown) => {
      const message = fields(given);
      if (message.role !== 'assistant') return given;
      const key = keyOf(message);
      const place = (later.get(key) ?? 0) + 1;
      later.set(key, place);
      const said = this.#said.get(key)?.at(-place);
      return without(said ? asSaid(message, said) : message, this.#refused);
    });
    return without({ ...body, messages: messages.reverse() }, this.#refused);
  }

  /** Takes in a server's complaint about a request. True if `restore` will now leave out what it complains of. */
  learn(complaint: string): boolean {
    const signed = [...this.#said.values()].flat().filter(({ reasoning }) => reasoning.reasoning_details);
    // Signed thinking holds only while all before it is unchanged.
    if (/signature.*thinking|thinking.*signature|different conversation/i.test(complaint) && signed.length > 0) {
      for (const said of signed) said.reasoning = {};
      return true;
    }
    const named = [...REASONING, 'cache_control'].filter((name) => new RegExp(`\\b${name}\\b`).test(complaint));
    const before = this.#refused.size;
    if (UNKNOWN_FIELD.test(complaint)) for (const name of named) this.#refused.add(name);
    return this.#refused.size > before;
  }
}

function keyOf({ tool_calls: calls, content }: Fields): string {
  return text(list(calls)[0]?.id) || textOf(content).trim();
}

function asSaid(message: Fields, { reasoning, extras }: Said): Fields {
  const calls = list(message.tool_calls).map((call) =>
    extras.has(call.id) ? { ...call, extra_content: extras.get(call.id) } : call,
  );
  return { ...without(message, new Set(REASONING)), ...reasoning, ...(calls.length > 0 && { tool_calls: calls }) };
}

function without(object: Fields, keys: ReadonlySet<string>): Fields {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.has(key)));
}

/** A stream sends the text of a block in pieces, and its signature last. */
function joinDetails(pieces: readonly Fields[]): Fields[] {
  const blocks: Fields[] = [];
  for (const piece of pieces) {
    const last = blocks.at(-1);
    const key = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' }[text(piece.type)];
    if (key && last && last.type === piece.type && last.index === piece.index && !last.signature) {
      const known = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null));
      Object.assign(last, known, { [key]: text(last[key]) + text(piece[key]) });
    } else blocks.push({ ...piece });
  }
  return blocks;
}
