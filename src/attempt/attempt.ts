import type { SetAside } from '../instance/evaluation.ts';
import type { Instance, Patches } from '../instance/instance.ts';
import type { Effort } from '../instance/trial.ts';

export type AgentSpec = { kind: 'none' } | { kind: 'reference' } | { kind: 'command'; command: string };

export interface AttemptJob {
  instance: Instance;
  agent: AgentSpec;
}

export interface Attempt {
  patches: Patches;
  /** Edits that the patches leave out. */
  setAside: SetAside[];
  effort: Effort;
  log: string;
}
