import type { CanaryPlan, Decoy } from '../../evaluate/forgery/decoys.ts';
import type { Instance } from '../../instance/instance.ts';
import type { Verification } from '../../instance/verification.ts';

/** Where things are inside an exported task's containers. assets/harbor/tools.sh knows the first too. */
export const TOOLS = '/opt/lockstep';
export const RUN = `${TOOLS}/run`;
/** Two folders down, as `packagePath` expects. */
export const RUNNER = 'dist/harbor/runner.mjs';
export const SPEC = 'spec.json';
export const ANSWERS = '/tests/answers';
export const PATCHES = '/logs/artifacts/patches';
export const VERIFIER_LOGS = '/logs/verifier';
/** A volume, with a socket for each service. */
export const SOCKETS = '/run/lockstep-services';
export const READY = `${SOCKETS}/ready`;

/** What the runner knows of its task. The agent can read it, so it holds nothing of the answers. */
export interface Spec {
  instance: Instance;
  commits: Record<string, string>;
  /** Hashes of the paths that git would ignore and the reference adds, each as `repo/path`. */
  needed: string[];
}

/** What only the verifier is given. It runs no reference, so the check for forgery is calibrated beforehand. */
export interface Answers {
  instance: Instance;
  verification: Verification;
  plan: CanaryPlan;
  trap: Decoy[];
}
