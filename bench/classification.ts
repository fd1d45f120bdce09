// Grades the labelled submissions of instances and compares mode and blame with their labels, with no model:
//   npx tsx bench/classification.ts [--sandbox docker|local] [--concurrency N] [--evidence] [PATH...]
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { FAILURE_MODES } from '../src/instance/failure.ts';
import { LocalExecutor } from '../src/jobs/local-executor.ts';
import { loadInstances } from '../src/store/instances.ts';
import { packagePath } from '../src/store/package.ts';
import { classifySubmissions, type Graded, isRight } from './labelled-submissions.ts';

const GOAL = 0.95;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sandbox: { type: 'string' }, concurrency: { type: 'string' }, evidence: { type: 'boolean' } },
});
const executor = new LocalExecutor({
  sandbox: z.enum(['auto', 'docker', 'local']).default('auto').parse(values.sandbox),
  concurrency: z.coerce.number().int().positive().optional().parse(values.concurrency),
});

function describe(one: Graded): string {
  const { instance, name, label, failure } = one;
  const found = failure ? `${failure.mode} [${failure.blame}] (${failure.basis})` : 'resolved';
  const evidence = values.evidence || !isRight(one) ? (failure?.evidence ?? []) : [];
  const verdict = isRight(one)
    ? `right ${instance}/${name}: ${found}`
    : `WRONG ${instance}/${name}: ${found}, labelled ${label.mode} [${label.blame}]`;
  return [verdict, ...evidence.map(({ text }) => `    ${text}`)].join('\n');
}

const all: Graded[] = [];
for (const instance of await loadInstances(positionals.length > 0 ? positionals : [packagePath('instances')])) {
  for (const one of await classifySubmissions(instance, executor)) {
    console.error(describe(one));
    all.push(one);
  }
}

const count = (holds: (one: Graded) => unknown): number => all.filter(holds).length;
const row = (cells: unknown[]): string => `| ${cells.join(' | ')} |`;
console.log(row(['Label \\ found', ...FAILURE_MODES.map((mode) => mode.split('-')[0])]));
console.log(row(['---', ...FAILURE_MODES.map(() => '--:')]));
for (const mode of FAILURE_MODES) {
  const cells = FAILURE_MODES.map((found) =>
    count(({ label, failure }) => label.mode === mode && failure?.mode === found),
  );
  console.log(row([`\`${mode}\``, ...cells]));
}
const share = count(isRight) / all.length;
console.log(`\nMode right: ${count(({ label, failure }) => label.mode === failure?.mode)} of ${all.length}`);
console.log(
  `Blame right: ${count(({ label, failure }) => String(label.blame) === String(failure?.blame))} of ${all.length}`,
);
console.log(`Both right: ${count(isRight)} of ${all.length} (${(100 * share).toFixed(1)}%)`);
console.log(`Basis executed: ${count(({ failure }) => failure?.basis === 'executed')} of ${all.length}`);
process.exitCode = share >= GOAL ? 0 : 1;
