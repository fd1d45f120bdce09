import type { AttemptJob } from '../../attempt/job.ts';
import { GRADER_VERSION } from '../../instance/evaluation.ts';
import type { PatchSet } from '../../instance/instance.ts';
import type { SandboxSettings } from '../../sandbox/choose.ts';
import { packageVersion } from '../../store/package.ts';
import type { EvaluateJob } from '../executor.ts';

/** A client and its workers must agree on this, or one job could give two results. */
export const PROTOCOL = `${packageVersion()}+grader.${GRADER_VERSION}`;

export type Work =
  | { kind: 'prepare' }
  | { kind: 'unchecked' }
  | ({ kind: 'evaluate' } & Omit<EvaluateJob, 'instance'>)
  | { kind: 'attempt'; job: Omit<AttemptJob, 'instance'> }
  | { kind: 'paths'; repo: string; patch: PatchSet[string] | undefined }
  | { kind: 'sources'; repo: string; patch: PatchSet[string] | undefined; paths: string[] };

export interface RemoteJob extends Pick<SandboxSettings, 'sandbox' | 'image'> {
  protocol: string;
  instance: PackedInstance;
  /** The key of the environment that the instance was verified in. A worker with another must not run the job. */
  environment?: string;
  work: Work;
}

export interface PackedInstance {
  /** Of its archive in the store. */
  blob: string;
  digest: string;
  /** Its folder on the client, which the paths of local clones are relative to. */
  origin: string;
}

/** What Temporal carries. `id` is the same whenever the job is, so that it runs once. */
export interface Ticket {
  id: string;
  blob: string;
}

/** The hash of a finished job's result. */
export const resultKey = (id: string): string => `results/${id.slice(0, 2)}/${id}`;
/** An agent's turn so far. */
export const progressKey = (id: string): string => `progress/${id}`;

export function encode(value: unknown): Buffer {
  return Buffer.from(
    JSON.stringify(value, function (this: Record<string, unknown>, key: string, plain: unknown) {
      const original = this[key];
      return Buffer.isBuffer(original) ? { $bytes: original.toString('base64') } : plain;
    }),
  );
}

/** Only for what `encode` wrote under the same PROTOCOL. */
export function decode<T>(bytes: Buffer): T {
  return JSON.parse(bytes.toString(), (_, value: { $bytes?: unknown } | null) =>
    typeof value?.$bytes === 'string' ? Buffer.from(value.$bytes, 'base64') : value,
  );
}
