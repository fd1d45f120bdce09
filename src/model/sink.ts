/** Where an answer goes as it arrives. It must swallow what an agent that hung up can no longer hear. */
export interface AnswerSink {
  begin(status: number, contentType: string): void;
  write(text: string): void;
  /** Whether the agent has stopped waiting. */
  hungUp?(): boolean;
}

/** In a shape that the clients of all four protocols can show. */
export function refuse(sink: AnswerSink, status: number, message: string): true {
  const error = { type: 'lockstep_gateway', code: status, message: `Lockstep: ${message}` };
  sink.begin(status, 'application/json');
  sink.write(JSON.stringify({ type: 'error', error }));
  return true;
}
