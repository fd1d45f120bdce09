import type { TrajectoryToolCall } from '../../instance/trajectory.ts';
import type { ModelSettings, Usage } from '../../instance/trial.ts';
import type { Fields } from './fields.ts';

/** `inputTokens` includes the tokens that were written to the cache, which have a price of their own. */
export interface Tokens extends Usage {
  cacheWriteTokens: number;
}

/** One message of a request, in any protocol. What the model said earlier is known from its replies. */
export type Message =
  | { role: 'system' | 'user'; text: string }
  | { role: 'agent' }
  | { role: 'tool'; callId: string; name?: string; text: string };

export interface Reply {
  text: string;
  reasoning: string;
  calls: TrajectoryToolCall[];
  /** Null when the provider reported none. */
  tokens: Tokens | null;
  /** Why the model stopped short, if it did. */
  shortfall: 'refused' | 'cut-off' | undefined;
  /** False for a stream that stopped before its last event, and for JSON that is no answer. */
  complete: boolean;
}

/** Reads one protocol. It never throws: the gateway passes on what it does not understand. */
export interface Protocol {
  /** What in a request would have the provider reach out on the agent's behalf, or escape the meter. */
  forbidden(body: Fields): string[];
  /** The request as it is sent: to the run's model, and asking for token counts. */
  outgoing(body: Fields, model: string): Fields;
  /** The request with the run's settings in place of the agent's. */
  withSettings(body: Fields, settings: ModelSettings): Fields;
  /** Those that a request has. */
  settings(body: Fields): ModelSettings;
  conversation(body: Fields): Message[];
  /** From a stream's events, or from a whole answer as the only event. */
  reply(events: readonly Fields[]): Reply;
}
