// What real providers refuse, by the model's name. A made-up name such as `m` takes any request.
import { createHash } from 'node:crypto';

const SHUT_DOWN = /^(no-such-|gpt-5$|claude-3-)/;
const OPENAI_REASONER = /^(gpt-[5-9]|o\d)/;
/** These check that nothing before a block of thinking has changed. */
const BOUND_THINKING = /claude-\w+-5[-.][1-9]/;

const invalid = (message) => ({ status: 400, body: { error: { type: 'invalid_request_error', message } } });
const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

export function isServed(model) {
  return !SHUT_DOWN.test(model);
}

function signatureOf({ system, tools }, earlier) {
  const messages = earlier.map(({ role, content }) => [
    role,
    blocksOf(content).filter(({ type }) => type !== 'thinking'),
  ]);
  const unmarked = (key, value) => (key === 'cache_control' ? undefined : value);
  return createHash('sha256')
    .update(JSON.stringify([blocksOf(system), tools, messages], unmarked))
    .digest('base64');
}

/** The reasoning that a model of this name sends with an answer, under the name that its server has for it. */
export function reasoningOf(protocol, model, body) {
  const signature = 'c2lnbmVk';
  if (protocol === 'responses') return OPENAI_REASONER.test(model) && { encrypted: signature };
  if (protocol === 'gemini') return /^gemini-[3-9]/.test(model) && { signature };
  if (protocol === 'messages') return BOUND_THINKING.test(model) && { signature: signatureOf(body, body.messages) };
  if (/^gemini-[3-9]/.test(model)) return { signature };
  if (/^deepseek-/.test(model)) return { field: 'reasoning_content' };
  if (/gpt-oss/.test(model)) return { field: 'reasoning' };
  if (BOUND_THINKING.test(model)) return { field: 'reasoning', details: signatureOf(body, body.messages) };
  return /^google\/gemini-[3-9]/.test(model) && { field: 'reasoning', details: signature };
}

function openAiSampling(model, effort, { temperature = 1 }) {
  if (effort === 'none' && /^gpt-6\.1-sol/.test(model))
    return `Unsupported value: 'none' is not supported with ${model}.`;
  if (temperature !== 1 && effort !== 'none')
    return "Unsupported parameter: 'temperature' is not supported with this model.";
}

function chat(model, body) {
  const messages = body.messages ?? [];
  if (OPENAI_REASONER.test(model)) {
    if ('max_tokens' in body) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    if (body.tools && body.reasoning_effort !== 'none' && /^gpt-(5\.[4-9]|[6-9])/.test(model)) {
      return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions.`;
    }
    return openAiSampling(model, body.reasoning_effort, body);
  }
  for (const [at, message] of messages.entries()) {
    if (message.role !== 'assistant') continue;
    const [call] = message.tool_calls ?? [];
    const [details] = message.reasoning_details ?? [];
    if (/gpt-oss/.test(model) && 'reasoning_content' in message) return "property 'reasoning_content' is unsupported";
    if (/^deepseek-/.test(model) && !message.reasoning_content) {
      return 'The `reasoning_content` in the thinking mode must be passed back to the API.';
    }
    if (call && /gemini-[3-9]/.test(model) && !(call.extra_content?.google?.thought_signature ?? details?.signature)) {
      return 'Function call is missing a thought_signature in functionCall parts.';
    }
    if (details && BOUND_THINKING.test(model) && details.signature !== signatureOf(body, messages.slice(0, at))) {
      return 'Invalid `signature` in `thinking` block.';
    }
  }
}

function responses(model, body) {
  if (!OPENAI_REASONER.test(model)) return undefined;
  const items = Array.isArray(body.input) ? body.input : [];
  const isLookedUp = (item) => item.type === 'item_reference' || (item.type === 'reasoning' && !item.encrypted_content);
  if (body.store === false && items.some(isLookedUp)) return 'Items are not persisted when `store` is set to false.';
  if (items.some(({ type, id }) => type === 'function_call' && id) && !items.some(({ type }) => type === 'reasoning')) {
    return "An item of type 'function_call' was provided without its required 'reasoning' item.";
  }
  if (items.some(({ type }, at) => type === 'reasoning' && items[at + 1]?.role === 'user')) {
    return "An item of type 'reasoning' was provided without its required following item.";
  }
  return openAiSampling(model, body.reasoning?.effort, body);
}

function messages(model, body, headers) {
  if (!model.startsWith('claude-')) return undefined;
  const { max_tokens: limit, thinking = {}, temperature = 1 } = body;
  if (!headers['anthropic-version']) return 'anthropic-version: header is required';
  if (!(limit <= (/-4-5/.test(model) ? 64_000 : 128_000))) return `max_tokens: ${limit} is not allowed for ${model}`;
  if (thinking.budget_tokens >= limit) return '`max_tokens` must be greater than `thinking.budget_tokens`.';
  if (thinking.type === 'adaptive' && /-4-5/.test(model)) return 'adaptive thinking is not supported on this model';
  if (thinking.type === 'enabled' && BOUND_THINKING.test(model)) return '"thinking.type.enabled" is not supported';
  if (temperature !== 1 && (/^claude-[a-z]+-5/.test(model) || /enabled|adaptive/.test(thinking.type))) {
    return '`temperature` is not supported here.';
  }
  for (const [at, { content }] of body.messages.entries()) {
    if (blocksOf(content).at(-1)?.type === 'thinking')
      return 'The final block in an assistant message cannot be `thinking`.';
    const block = blocksOf(content).find(({ type }) => type === 'thinking');
    if (block && block.signature !== signatureOf(body, body.messages.slice(0, at))) {
      return `messages.${at}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`;
    }
  }
}

function gemini(model, { contents = [], generationConfig = {} }) {
  const { thinkingLevel, thinkingBudget } = generationConfig.thinkingConfig ?? {};
  if (thinkingLevel && thinkingBudget !== undefined)
    return 'You can only set only one of thinking budget and thinking level.';
  if (thinkingLevel && model.startsWith('gemini-2')) return 'Thinking level is not supported for this model.';
  const firstCalls = contents.flatMap(({ parts = [] }) => parts.find((part) => part.functionCall) ?? []);
  if (/^gemini-[3-9]/.test(model) && firstCalls.some((part) => !part.thoughtSignature)) {
    return 'Function call is missing a thought_signature in functionCall parts.';
  }
}

/** The failure with which the real provider would answer, if it would. */
export function refusalOf(model, { protocol, body, headers }) {
  if (!isServed(model)) {
    return { status: 404, body: { error: { code: 'model_not_found', message: `The model ${model} does not exist.` } } };
  }
  const complaint = { chat, responses, messages, gemini }[protocol](model, body, headers);
  return complaint && invalid(complaint);
}
