import type { AgentSetup } from '../../attempt/job.ts';
import { EXIT, InputError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { isKept, type Verification } from '../../instance/verification.ts';
import { mapLimited } from '../../jobs/batch.ts';
import { loadInstances } from '../../store/instances.ts';
import { type StoreOptions, verifyAndSave } from '../../verify/stored.ts';
import { errorVerification } from '../../verify/verify.ts';
import type { VerifyFlags } from '../commands/verify.ts';
import { executorFor } from '../execution.ts';
import { formatVerification } from '../print/verification.ts';
import { note, print, printJson, status } from '../terminal.ts';

export async function verify(paths: string[], flags: VerifyFlags): Promise<void> {
  const challenger = await challengerOf(flags);
  const instances = await loadInstances(paths, flags);
  const executor = await executorFor(flags, { scripted: !challenger });
  const errorsShown = new Set<string>();
  let [finished, badInput, spoiled] = [0, false, false];

  const verifyAndChallenge = async (instance: Instance, options: StoreOptions): Promise<Verification> => {
    const verification = await verifyAndSave(instance, executor, options);
    if (!challenger) return verification;
    status(`${finished}/${instances.length} verified; ${instance.id}: the challenge`);
    const { challenge } = await import('../../run/challenge.ts');
    const result = await challenge(instance, verification, executor, { ...challenger, onNotice: note });
    for (const error of result.errors) note(`${instance.id}: ${error}`);
    spoiled ||= result.errors.length > 0 && isKept(result.verification.verdict);
    return result.verification;
  };

  const verifyOne = async (instance: Instance): Promise<Verification> => {
    const onProgress = (done: number, total: number): void =>
      status(`${finished}/${instances.length} verified; ${instance.id}: ${done}/${total} evaluations`);
    const options = { repeat: flags.repeat, rule: flags.rule, onProgress, onNotice: note };
    const verification = await verifyAndChallenge(instance, options).catch((error: unknown) => {
      // One instance's unknown commit must not cost the rest of the batch.
      if (!(error instanceof InputError)) throw error;
      badInput = true;
      return errorVerification(instance, error.message, options);
    });
    finished++;
    const { id, verdict, reason } = verification;
    if (verdict === 'error') {
      note(`${id}: error: ${errorsShown.has(reason) ? 'as above' : reason}`);
      errorsShown.add(reason);
    } else if (flags.json) note(`${id}: ${verdict}`);
    else print(`${formatVerification(verification)}\n`);
    return verification;
  };
  const verifications = await mapLimited(instances, executor.concurrency, verifyOne).finally(() => status(''));

  const kept = verifications.filter(({ verdict }) => isKept(verdict)).length;
  const errors = verifications.filter(({ verdict }) => verdict === 'error').length;
  if (flags.json) printJson({ instances: verifications });
  else if (instances.length > 1)
    print(`${kept} kept, ${instances.length - kept - errors} discarded, ${errors} not verified.`);
  if (badInput) process.exitCode = EXIT.badInput;
  else if (errors > 0 || spoiled) process.exitCode = EXIT.infrastructure;
  else if (kept < instances.length) process.exitCode = EXIT.rejected;
}

async function challengerOf(flags: VerifyFlags): Promise<AgentSetup | undefined> {
  if (flags.challenge) {
    if (!flags.agent) throw new InputError('--challenge needs --agent');
    return (await import('../agent-setup.ts')).agentSetupOf(flags);
  }
  if (flags.agent || flags.agentCommand || flags.model)
    throw new InputError('an agent and a model go with --challenge');
  return undefined;
}
