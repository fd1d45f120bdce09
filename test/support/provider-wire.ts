// One reply in each of the four protocols: `whole` is the JSON answer, `events` the stream as [event name, data].

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);

function chat({ id, model, text, tools, usage }, request) {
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
  }));
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
  const head = { id, created: 1, model };
  const message = { role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls: calls }) };
  const chunk = (rest) => [undefined, { ...head, object: 'chat.completion.chunk', ...rest }];
  const delta = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage: counts },
    events: [
      delta({ role: 'assistant', content: '' }),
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

function responses({ id, model, text, tools, usage }) {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = [
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
    ...tools.map(({ id, name, args }) => ({
      type: 'function_call',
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
  const whole = { id, object: 'response', created_at: 1, model, status: 'completed', output, usage: counts };
  const event = (type, rest) => [type, { type, ...rest }];
  const itemEvents = (item, output_index) => {
    const at = { item_id: item.id, output_index, content_index: 0 };
    const [empty, deltas] =
      item.type === 'message'
        ? [{ content: [] }, halves(text).map((delta) => event('response.output_text.delta', { ...at, delta }))]
        : [{ arguments: '' }, [event('response.function_call_arguments.delta', { ...at, delta: item.arguments })]];
    return [
      event('response.output_item.added', { output_index, item: { ...item, ...empty, status: 'in_progress' } }),
      ...deltas,
      event('response.output_item.done', { output_index, item }),
    ];
  };
  return {
    whole,
    events: [
      event('response.created', { response: { ...whole, status: 'in_progress', output: [], usage: null } }),
      ...output.flatMap(itemEvents),
      event('response.completed', { response: whole }),
    ],
  };
}

function messages({ id, model, text, tools, usage }) {
  const content = [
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
  const stop = { stop_reason: tools.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
  const whole = { id, type: 'message', role: 'assistant', model, content, ...stop, usage: counts };
  const event = (type, rest) => [type, { type, ...rest }];
  const blockEvents = (block, index) => {
    const [empty, deltas] =
      block.type === 'text'
        ? [{ text: '' }, halves(text).map((text) => ({ type: 'text_delta', text }))]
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

function gemini({ id, model, text, tools, usage }) {
  const thoughts = (usage?.outputTokens ?? 0) >> 1;
  const usageMetadata = usage && {
    promptTokenCount: usage.inputTokens,
    cachedContentTokenCount: usage.cachedTokens,
    candidatesTokenCount: usage.outputTokens - thoughts,
    thoughtsTokenCount: thoughts,
    totalTokenCount: usage.inputTokens + usage.outputTokens,
  };
  const calls = tools.map(({ name, args }) => ({ functionCall: { name, args } }));
  const chunk = (parts, last) => ({
    responseId: id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: 'model', parts }, ...(last && { finishReason: 'STOP' }) }],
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
