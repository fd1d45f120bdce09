import { mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { EXIT, InputError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { isKept, type Verification } from '../../instance/verification.ts';
import { mapLimited } from '../../jobs/batch.ts';
import type { Executor } from '../../jobs/executor.ts';
import { openReport } from '../../report/open-report.ts';
import { writePage } from '../../report/page.ts';
import { copyDemoInstances, demoPlan } from '../../run/demo.ts';
import { executeRun } from '../../run/run.ts';
import { unlessMissing } from '../../store/files.ts';
import { verifyAndSave } from '../../verify/stored.ts';
import type { DemoFlags } from '../commands/demo.ts';
import { executorFor } from '../execution.ts';
import { describeTrial } from '../print/run.ts';
import { formatVerification } from '../print/verification.ts';
import { note, print, printJson, status } from '../terminal.ts';
import { printReport } from './report.ts';

export async function demo(flags: DemoFlags): Promise<void> {
  const say = flags.json ? note : print;
  const out = await outputFolder(flags.out);
  const [runDir = '', page = ''] = ['demo', 'report.html'].map((name) => path.join(out, name));
  const { instances, unrunnable, slower } = await copyDemoInstances(path.join(out, 'instances'), flags.all ?? false);
  // Only our own instances and patches run here, so no isolation is needed, and no image need be pulled.
  const sandbox = flags.sandbox === 'auto' ? 'local' : flags.sandbox;
  const executor = await executorFor({ ...flags, sandbox, allowUnisolated: true });

  say("1. Verify: does each instance need every repository's change?\n");
  const verifications = await verifyAll(instances, executor, say);
  const kept = instances.filter((_, index) => verifications[index] && isKept(verifications[index].verdict));

  say('2. Run and classify. Scripted patches stand in for agents, so the figures say nothing about any model.\n');
  const { summary, trials } = await executeRun(demoPlan(kept, executor), executor, runDir, {
    onTrialEnded: (trial) => {
      const [evidence] = trial.failure?.evidence ?? [];
      say(`${describeTrial(trial)}${evidence ? `\n    ${evidence.text}` : ''}`);
    },
  });
  if (summary.errors > 0 || verifications.some(({ verdict }) => verdict === 'error'))
    process.exitCode = EXIT.infrastructure;

  if (flags.json) {
    const { results, report } = await openReport([runDir], {});
    await writePage(page, results, report);
    return printJson({ instances: verifications, summary, trials, run: runDir, report: page });
  }
  say('\n3. Report\n');
  await printReport([runDir], { html: page });
  say('');
  if (slower > 0) say(`This machine can run ${slower} more bundled instances, which take longer: lockstep demo --all`);
  for (const { id, lacks } of unrunnable) say(`Left out ${id}, which needs ${lacks.join(' and ')}.`);
  say(`The report is in ${page}`);
}

function verifyAll(
  instances: readonly Instance[],
  executor: Executor,
  say: (text: string) => void,
): Promise<Verification[]> {
  return mapLimited(instances, 2, async (instance) => {
    const onProgress = (done: number, total: number): void => status(`${instance.id}: ${done}/${total} evaluations`);
    const verification = await verifyAndSave(instance, executor, { onProgress }).finally(() => status(''));
    say(`${formatVerification(verification)}\n`);
    return verification;
  });
}

async function outputFolder(given: string | undefined): Promise<string> {
  if (given === undefined) return mkdtemp(path.join(tmpdir(), 'lockstep-demo-'));
  if ((await unlessMissing(readdir(given)))?.length) throw new InputError(`${given} is not empty. Name a new folder.`);
  return path.resolve(given);
}
