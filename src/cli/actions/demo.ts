import path from 'node:path';
import * as job from '../../api/demo.ts';
import { report } from '../../api/report.ts';
import { EXIT } from '../../instance/errors.ts';
import type { DemoFlags } from '../commands/demo.ts';
import { optionsOf } from '../execution.ts';
import { describeTrial } from '../print/run.ts';
import { formatVerification } from '../print/verification.ts';
import { note, print, printJson, status } from '../terminal.ts';
import { printReport } from './report.ts';

const HEADINGS = {
  verify: "1. Verify: does each instance need every repository's change?\n",
  run: '2. Run and classify. Scripted patches stand in for agents, so the figures say nothing about any model.\n',
};

export async function demo(flags: DemoFlags): Promise<void> {
  const say = (text: string): void => {
    status('');
    (flags.json ? note : print)(text);
  };
  const { out, verifications, run, slower, unrunnable } = await job.demo({
    ...(await optionsOf(flags)),
    onStage: (stage) => say(HEADINGS[stage]),
    onVerified: (verification) => say(`${formatVerification(verification)}\n`),
    onTrial: (trial) => {
      const [evidence] = trial.failure?.evidence ?? [];
      say(`${describeTrial(trial)}${evidence ? `\n    ${evidence.text}` : ''}`);
    },
  });
  const [{ summary, trials, dir }, page] = [run, path.join(out, 'report.html')];
  if (summary.errors > 0 || verifications.some(({ verdict }) => verdict === 'error'))
    process.exitCode = EXIT.infrastructure;

  if (flags.json) {
    await report([dir], { html: page });
    return printJson({ instances: verifications, summary, trials, run: dir, report: page });
  }
  say('\n3. Report\n');
  await printReport([dir], { html: page });
  say('');
  if (slower > 0) say(`This machine can run ${slower} more bundled instances, which take longer: lockstep demo --all`);
  for (const { id, lacks } of unrunnable) say(`Left out ${id}, which needs ${lacks.join(' and ')}.`);
  say(`The report is in ${page}`);
}
