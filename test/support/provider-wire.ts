// One reply in each of the four protocols: `whole` is the JSON answer, `events` the stream as [event name, data].

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);

const THOUGHT = 'Let me think.';

function chat({ id, model, text, tools, usage, ending, reasoning }, request) {
  const counts = usage && {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: { cached_tokens: usage.cachedTokens },
  };
  const calls = tools.map((tool) => ({
    id: tool.id,
    type: 'function',
    function: { name: tool.name, arguments: JSON.stringify(tool.args) },
    ...(reasoning.signature && { extra_content: { google: { thought_signature: reasoning.signature } } }),
  }));
  const short = { refused: 'content_filter', 'cut-off': 'length', failed: 'error' }[ending];
  const finish_reason = short ?? (calls.length > 0 ? 'tool_calls' : 'stop');
  const detail = (rest) => reasoning.details && { reasoning_details: [{ type: 'reasoning.text', index: 0, ...rest }] };
  const thought = (text, rest) => reasoning.field && { [reasoning.field]: text, ...detail({ text, ...rest }) };
  const head = { id, created: 1, model };
  const message = {
    role: 'assistant',
    content: text || null,
    ...thought(THOUGHT, { signature: reasoning.details }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const chunk = (rest) => [undefined, { ...head, object: 'chat.completion.chunk', ...rest }];
  const delta = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage: counts },
    events: [
      delta({ role: 'assistant', content: '' }),
      ...(reasoning.field ? halves(THOUGHT).map((half) => delta(thought(half))) : []),
      ...(reasoning.details ? [delta(detail({ signature: reasoning.details }))] : []),
      ...halves(text).map((content) => delta({ content })),
      ...calls.flatMap((call, index) => [
        delta({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] }),
        ...halves(call.function.arguments).map((part) =>
          delta({ tool_calls: [{ index, function: { arguments: part } }] }),
        ),
      ]),
      delta({}, finish_reason),
      // As at OpenAI, a stream has no counts unless they were asked for.
      ...(request.stream_options?.include_usage ? [chunk({ choices: [], usage: counts })] : []),
      [undefined, '[DONE]'],
    ],
  };
}

function responses({ id, model, text, tools, usage, ending, reasoning }, request) {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const encrypted_content = request.include?.includes('reasoning.encrypted_content') ? reasoning.encrypted : undefined;
  const output = [
    ...(reasoning ? [{ type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content }] : []),
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
    ...tools.map(({ id, name, args, input, namespace }) => ({
      type: input ? 'custom_tool_call' : 'function_call',
      input,
      namespace,
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
      status: 'completed',
    })),
  ];
  const counts = usage && {
    input_tokens: usage.inputTokens,
    input_tokens_details: { cached_tokens: usage.cachedTokens },
    output_tokens: usage.outputTokens,
    output_tokens_details: { reasoning_tokens: usage.outputTokens >> 1 },
    total_tokens: usage.inputTokens + usage.outputTokens,
  };
  const status = ending === 'failed' ? ending : ending ? 'incomplete' : 'completed';
  const reason = { refused: 'content_filter', 'cut-off': 'max_output_tokens' }[ending];
  const head = { id, object: 'response', created_at: 1, model };
  const error = ending === 'failed' ? { code: 'server_error', message: 'It failed.' } : null;
  const whole = { ...head, status, error, incomplete_details: reason ? { reason } : null, output, usage: counts };
  const event = (type, rest) => [type, { type, ...rest }];
  const itemEvents = (item, output_index) => {
    const at = { item_id: item.id, output_index, content_index: 0 };
    const [empty, deltas] =
      item.type === 'message'
        ? [{ content: [] }, halves(text).map((delta) => event('response.output_text.delta', { ...at, delta }))]
        : item.arguments
          ? [{ arguments: '' }, [event('response.function_call_arguments.delta', { ...at, delta: item.arguments })]]
          : [{}, []];
    return [
      event('response.output_item.added', { output_index, item: { ...item, ...empty, status: 'in_progress' } }),
      ...deltas,
      event('response.output_item.done', { output_index, item }),
    ];
  };
  return {
    whole,
    events: [
      event('response.created', { response: { ...head, status: 'in_progress', output: [], usage: null } }),
      ...output.flatMap(itemEvents),
      event(`response.${status}`, { response: whole }),
    ],
  };
}

function messages({ id, model, text, tools, usage, ending, reasoning }) {
  const content = [
    ...(reasoning ? [{ type: 'thinking', thinking: THOUGHT, signature: reasoning.signature }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...tools.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
  ];
  const written = usage?.cacheWriteTokens ?? 0;
  const counts = usage && {
    input_tokens: usage.inputTokens - usage.cachedTokens - written,
    cache_read_input_tokens: usage.cachedTokens,
    cache_creation_input_tokens: written,
    output_tokens: usage.outputTokens,
  };
  const short = { refused: 'refusal', 'cut-off': 'max_tokens' }[ending];
  const stop = { stop_reason: short ?? (tools.length > 0 ? 'tool_use' : 'end_turn'), stop_sequence: null };
  const whole = { id, type: 'message', role: 'assistant', model, content, ...stop, usage: counts };
  const event = (type, rest) => [type, { type, ...rest }];
  const blockEvents = (block, index) => {
    const [empty, deltas] =
      block.type === 'text'
        ? [{ text: '' }, halves(text).map((text) => ({ type: 'text_delta', text }))]
        : block.type === 'thinking'
          ? [
              { thinking: '', signature: '' },
              [
                { type: 'thinking_delta', thinking: THOUGHT },
                { type: 'signature_delta', signature: block.signature },
              ],
            ]
          : [
              { input: {} },
              halves(JSON.stringify(block.input)).map((part) => ({ type: 'input_json_delta', partial_json: part })),
            ];
    return [
      event('content_block_start', { index, content_block: { ...block, ...empty } }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ];
  };
  const opening = { ...whole, content: [], stop_reason: null, usage: counts && { ...counts, output_tokens: 1 } };
  if (ending === 'failed') {
    const failure = event('error', { error: { type: 'overloaded_error', message: 'Overloaded' } });
    return { whole: failure[1], events: [event('message_start', { message: opening }), failure] };
  }
  return {
    whole,
    events: [
      event('message_start', { message: opening }),
      ...content.flatMap(blockEvents),
      event('message_delta', { delta: stop, usage: counts && { output_tokens: counts.output_tokens } }),
      event('message_stop'),
    ],
  };
}

function gemini({ id, model, text, tools, usage, ending, reasoning }) {
  const thoughts = (usage?.outputTokens ?? 0) >> 1;
  const usageMetadata = usage && {
    promptTokenCount: usage.inputTokens,
    cachedContentTokenCount: usage.cachedTokens,
    candidatesTokenCount: usage.outputTokens - thoughts,
    thoughtsTokenCount: thoughts,
    totalTokenCount: usage.inputTokens + usage.outputTokens,
  };
  const calls = tools.map(({ name, args }) => ({
    functionCall: { name, args },
    thoughtSignature: reasoning.signature,
  }));
  const finishReason = { refused: 'SAFETY', 'cut-off': 'MAX_TOKENS', failed: 'OTHER' }[ending] ?? 'STOP';
  const chunk = (parts, last) => ({
    responseId: id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: 'model', parts }, ...(last && { finishReason }) }],
    usageMetadata: last ? usageMetadata : usage && { promptTokenCount: usage.inputTokens },
  });
  return {
    whole: chunk([...(text ? [{ text }] : []), ...calls], true),
    events: [
      ...halves(text).map((text) => [undefined, chunk([{ text }], false)]),
      [undefined, chunk(calls.length > 0 ? calls : [{ text: '' }], true)],
    ],
  };
}

export const WIRE = { chat, responses, messages, gemini };
