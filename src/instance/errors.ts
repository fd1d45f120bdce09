export const EXIT = { done: 0, rejected: 1, badInput: 2, infrastructure: 3, interrupted: 130 } as const;

/** A failure that the user can act on: shown as its message, never as a stack trace. */
export abstract class LockstepError extends Error {
  abstract readonly exitCode: number;
}

/** The user's arguments or files are wrong. Trying again cannot help. */
export class InputError extends LockstepError {
  override readonly name = 'InputError';
  readonly exitCode: number = EXIT.badInput;
}

/** Input that may well be right, and that Lockstep cannot run here. In a patch it is therefore no failure. */
export class UnsupportedError extends InputError {}

/** Docker's Compose does not accept a file. */
export class ComposeRejection extends InputError {}

/** The machine, the engine or a provider failed. It says nothing about an instance or an agent, and is never scored. */
export class InfrastructureError extends LockstepError {
  override readonly name = 'InfrastructureError';
  readonly exitCode: number = EXIT.infrastructure;
  /** Trying again at once would give the same. */
  readonly lasting: boolean;

  constructor(message: string, options: ErrorOptions & { lasting?: boolean } = {}) {
    super(message, options);
    this.lasting = options.lasting ?? false;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export const MAKE_ROOM =
  'Make room (`lockstep clean --images --cache` removes all that Lockstep keeps), and try again.';
