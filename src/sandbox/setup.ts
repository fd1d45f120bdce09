import { lastLines } from '../common/text.ts';
import { withoutCredentials } from '../git/mirror.ts';
import { InfrastructureError, MAKE_ROOM } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { hostSettings } from './host-settings.ts';
import type { PrepareOptions, Session, SetupStep } from './sandbox.ts';
import { commandLine, quote } from './shell-words.ts';

/** A shorter secret would be found in any file by chance. */
const MIN_SECRET_LENGTH = 8;

/** Where the lines that setup began with "lockstep: warning: " are kept, relative to the workspace. */
export const SETUP_WARNINGS = '.lockstep/warnings';

export class SetupError extends InfrastructureError {
  /** With secrets blanked out. */
  readonly log: string;

  constructor(summary: string, log: string) {
    const advice = /No space left on device|ENOSPC/.test(log) ? `\n${MAKE_ROOM}` : '';
    super(`${summary}\n${lastLines(log, 25)}`.trim() + advice, { lasting: true });
    this.log = log;
  }
}

export function setupStepOf({ manifest }: Instance): SetupStep | undefined {
  const script = manifest.environment.setup;
  return script ? { name: 'setup', script, timeoutSeconds: manifest.limits.setupSeconds } : undefined;
}

/** Runs a step in a session that has network. `keptDirs` are what will be saved, and must hold no secret. */
export async function runSetupStep(
  session: Session,
  step: SetupStep,
  keptDirs: readonly string[],
  { secrets, onStep }: PrepareOptions,
): Promise<void> {
  onStep?.(step.name);
  // The scratch folder is never saved, so neither are the host's settings.
  const dir = `${session.scratch}/host`;
  const { env, files } = await hostSettings(dir);
  await session.write(dir, files);
  const { timeoutSeconds } = step;
  Object.assign(env, await step.prepare?.(session));
  const result = await session.exec(`set -e\n${step.script}`, { timeoutSeconds, env: { ...env, ...secrets } });
  const values = Object.values(secrets).filter(Boolean);
  const log = withoutCredentials(values.reduce((text, value) => text.replaceAll(value, '[secret]'), result.log));
  if (result.timedOut) throw new SetupError(`${step.name} was stopped after ${timeoutSeconds} s`, log);
  if (result.exitCode !== 0) throw new SetupError(`${step.name} failed with status ${result.exitCode}`, log);
  const warnings = [...log.matchAll(/^lockstep: warning: (.*\n?)/gm)].map(([, text]) => text).join('');
  if (warnings) await session.write(session.workspace, [{ path: SETUP_WARNINGS, content: Buffer.from(warnings) }]);

  // A key file is known by its longest line: its first is the same in every key.
  const needles = values
    .map((value) => value.split('\n').reduce((a, b) => (b.length > a.length ? b : a)))
    .filter((needle) => needle.length >= MIN_SECRET_LENGTH);
  if (needles.length === 0) return;
  await session.write(dir, [{ path: 'needles', content: Buffer.from(needles.join('\n')) }]);
  const grep = `grep -lF -f ${quote(`${dir}/needles`)}`;
  const search = `find ${commandLine(keptDirs)} -xdev -type f -exec ${grep} {} + 2>/dev/null`;
  const found = await session.exec(search, { timeoutSeconds });
  if (found.log || found.exitCode === null) {
    throw new SetupError(`${step.name} left a secret in these files, so its result was not kept:`, found.log);
  }
}
