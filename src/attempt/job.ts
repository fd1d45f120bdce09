import type { SetAside } from '../instance/evaluation.ts';
import type { Instance, Patches } from '../instance/instance.ts';
import type { Trajectory } from '../instance/trajectory.ts';
import type { Effort, ModelSettings, Trial } from '../instance/trial.ts';
import type { ModelLimits } from '../model/meter.ts';
import type { Price } from '../model/prices.ts';
import type { Preset } from './presets.ts';

export type AgentSpec =
  | { kind: 'none' | 'reference' | 'builtin' }
  | { kind: 'ace'; retries: number }
  | { kind: 'command'; command: string }
  /** A person, or an agent on the host. Without a command, each turn waits to be taken. */
  | { kind: 'outside'; command?: string | undefined }
  | { kind: 'preset'; name: string; preset: Preset };

/** An agent with all that it is given. It holds no key: whoever runs the job reads its own. */
export interface AgentSetup extends ModelSettings {
  agent: AgentSpec;
  /** `PROVIDER/NAME`. */
  model?: string | undefined;
  /** In place of the model's listed context size. */
  contextTokens?: number | undefined;
  /** In place of the model's list price. */
  price?: Price | undefined;
  /** A template, in place of assets/agents/prompt.md. */
  prompt?: string | undefined;
  /** `seconds` is in place of the instance's `agentSeconds`. */
  limits?: ModelLimits & { seconds?: number | undefined };
  /** Variables for the agent. Null stands for the value that one has where the job runs. */
  env?: Record<string, string | null>;
  allowHosts?: string[];
  /** The hidden tests' files are in view. Edits to them still do not count. */
  revealTests?: boolean | undefined;
}

/**
 * Confines an agent to one repository. For `single-side` the others are at the reference.
 * For `challenge` they are at their base, and the hidden tests are in view.
 */
export interface Focus {
  mode: 'single-side' | 'challenge';
  repo: string;
}

/** Work whose result is a written answer, in place of the instance's task. */
export interface Question {
  /**
   * The prompt, word for word. It can name the folders `$LOCKSTEP_MATERIAL` and `$LOCKSTEP_ANSWERS`.
   * Keep it under 120 kB, since a preset may pass it as one argument.
   */
  brief: string;
  /** By their paths in `$LOCKSTEP_MATERIAL`. */
  files?: Record<string, string | Buffer> | undefined;
}

/** Plain data, so that it can travel. */
export interface AttemptJob extends AgentSetup {
  instance: Instance;
  focus?: Focus | undefined;
  question?: Question | undefined;
  /** Names it in a way that outlasts a restart, so that workers can find it again and share the run's whole cap. */
  trial?: { run: string; id: string; maxCostUsd?: number | undefined };
}

/** What there is to show of an agent's turn, while it lasts and after. */
export interface Progress {
  /** Tells a turn that was begun again from the one before it. */
  turn?: string;
  effort: Effort;
  log: string;
  /** Only for an agent with a model, and for an outside one. */
  trajectory?: Trajectory | undefined;
}

export interface Attempt extends Progress {
  patches: Patches;
  /** For an agent that works in rounds: its work at the end of each but the last. */
  rounds?: Patches[];
  /** For a question: the text of each file in `$LOCKSTEP_ANSWERS`, by its path there. */
  answers?: Record<string, string>;
  /** Edits that the patches leave out. */
  setAside: SetAside[];
  /** The run's cost cap ended it, so it must not be scored. */
  unfinished?: boolean;
  flags?: Trial['flags'];
  opened?: Trial['opened'];
}

/** Follows an attempt from the same process. An executor that cannot call it still keeps to the job's limits. */
export interface AttemptWatcher {
  /** Called after each model call, and once more however the turn ends. */
  onProgress(progress: Progress): void;
  /** Whether the run's trials have together reached its cost cap. */
  runIsSpent(): boolean;
}
