import type { AgentOptions } from '../../api/options.ts';
import * as job from '../../api/verify.ts';
import { EXIT, InputError } from '../../instance/errors.ts';
import { isKept, type Verification } from '../../instance/verification.ts';
import { agentOptionsOf } from '../agent-options.ts';
import type { VerifyFlags } from '../commands/verify.ts';
import { optionsOf } from '../execution.ts';
import { formatVerification } from '../print/verification.ts';
import { note, print, printJson } from '../terminal.ts';

export async function verify(paths: string[], flags: VerifyFlags): Promise<void> {
  const challenge = challengerOf(flags);
  const exits = new Set<number>();
  const errorsShown = new Set<string>();
  const onResult = (verification: Verification): void => {
    const { id, verdict, reason } = verification;
    if (verdict === 'error') {
      note(`${id}: error: ${errorsShown.has(reason) ? 'as above' : reason}`);
      errorsShown.add(reason);
    } else if (flags.json) note(`${id}: ${verdict}`);
    else print(`${formatVerification(verification)}\n`);
  };
  const verifications = await job.verify(paths, {
    ...(await optionsOf(flags)),
    challenge,
    onResult,
    onError: ({ exitCode }) => exits.add(exitCode),
  });

  const kept = verifications.filter(({ verdict }) => isKept(verdict)).length;
  const errors = verifications.filter(({ verdict }) => verdict === 'error').length;
  if (flags.json) printJson({ instances: verifications });
  else if (verifications.length > 1)
    print(`${kept} kept, ${verifications.length - kept - errors} discarded, ${errors} not verified.`);
  if (errors > 0) exits.add(EXIT.infrastructure);
  if (exits.size > 0) process.exitCode = Math.min(...exits);
  else if (kept < verifications.length) process.exitCode = EXIT.rejected;
}

function challengerOf(flags: VerifyFlags): AgentOptions | undefined {
  if (flags.challenge) {
    if (!flags.agent) throw new InputError('--challenge needs --agent');
    return agentOptionsOf(flags);
  }
  if (flags.agent || flags.agentCommand || flags.model)
    throw new InputError('an agent and a model go with --challenge');
  return undefined;
}
