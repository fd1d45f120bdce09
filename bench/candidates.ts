// Times each candidate of a file on its way to a verdict, by phase, beside a floor:
//   npx tsx bench/candidates.ts FILE --work DIR [--clone OWNER/REPO=DIR]... [--sandbox KIND] [--repeat N] [--cold]
// What is measured is kept in DIR, so a second start goes on where the first stopped. See docs/speed.md.
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { loadavg } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build } from '../src/api/build.ts';
import { readCandidates } from '../src/build/candidates.ts';
import { sum } from '../src/common/collections.ts';
import type { Candidate } from '../src/instance/candidate.ts';
import type { Evaluation } from '../src/instance/evaluation.ts';
import { changedRepos, referenceFor } from '../src/instance/instance.ts';
import { gradedTests } from '../src/instance/verification.ts';
import type { EvaluateJob } from '../src/jobs/executor.ts';
import { LocalExecutor } from '../src/jobs/local-executor.ts';
import { defaultCacheDir, withScratch } from '../src/store/cache.ts';
import { loadInstance } from '../src/store/instances.ts';
import { verifyAndSave } from '../src/verify/stored.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    work: { type: 'string' },
    clone: { type: 'string', multiple: true, default: [] },
    sandbox: { type: 'string', default: 'auto' },
    repeat: { type: 'string', default: '3' },
    cold: { type: 'boolean' },
  },
});
const { work, clone: clones } = values;
const sandbox = (['auto', 'docker', 'local'] as const).find((kind) => kind === values.sandbox);
if (!work || !sandbox || positionals.length === 0) throw new Error('Give a file of candidates, and --work DIR.');
const [cacheDir, results] = [defaultCacheDir(), path.join(work, 'times.jsonl')];

const PHASES = ['plan', 'setup', 'all patches', 'other cells', 'repeats and forgery'] as const;

interface Row {
  id: string;
  verdict: string;
  graded: number;
  seconds: Record<(typeof PHASES)[number], number>;
  /** One install, which is cold under --cold, and the builds and suites once with all patches. */
  floor: number;
  load: number;
}

async function timed<T>(action: () => Promise<T>): Promise<[number, T]> {
  const start = performance.now();
  const result = await action();
  return [(performance.now() - start) / 1000, result];
}

/** Notes when the cells with fewer patches begin, and when their first runs have ended. */
class Watched extends LocalExecutor {
  othersBegan: number | undefined;
  othersEnded: number | undefined;
  /** A line for each evaluation. */
  readonly trace: string[] = [];

  override async evaluate(job: EvaluateJob): Promise<Evaluation> {
    const isFirst = job.scope !== undefined && job.repeat === 1;
    if (isFirst) this.othersBegan ??= performance.now();
    const evaluation = await super.evaluate(job);
    if (isFirst) this.othersEnded = performance.now();
    const steps = [
      ...evaluation.builds.map(({ repo, seconds }) => `build ${repo} ${seconds.toFixed(1)}`),
      ...evaluation.suites.map(({ name, seconds }) => `${name} ${seconds.toFixed(1)}`),
    ];
    const cell = Object.keys(job.patches).join('+') || 'none';
    this.trace.push(`${new Date().toISOString()} ${cell} #${job.repeat}: ${steps.join(', ')}\n`);
    return evaluation;
  }
}

async function measure(candidate: Candidate, out: string): Promise<Row> {
  const [plan, [built]] = await timed(() => build([candidate], { out, clones, setup: false }));
  const seconds = { plan, setup: 0, 'all patches': 0, 'other cells': 0, 'repeats and forgery': 0 };
  const row = { id: candidate.id, verdict: 'not built', graded: 0, seconds, floor: 0, load: 0 };
  if (built?.status !== 'built') return row;
  const instance = await loadInstance(built.dir);
  const executor = new Watched({ sandbox, cacheDir, fresh: true });
  const [setup, isSetUp] = await timed(() => executor.prepare(instance).then(Boolean, () => false));
  seconds.setup = setup;
  if (!isSetUp) return row;

  const start = performance.now();
  const verification = await verifyAndSave(instance, executor, { repeat: Number(values.repeat) });
  const end = performance.now();
  await writeFile(path.join(out, `${candidate.id}.log`), executor.trace);
  const { othersBegan = end, othersEnded = end } = executor;
  seconds['all patches'] = (othersBegan - start) / 1000;
  seconds['other cells'] = (othersEnded - othersBegan) / 1000;
  seconds['repeats and forgery'] = (end - othersEnded) / 1000;

  const solved = await executor.evaluate({ instance, patches: referenceFor(changedRepos(instance)), repeat: 1 });
  const install = (empty: string) => timed(() => new LocalExecutor({ sandbox, cacheDir: empty }).prepare(instance));
  const [cold] = values.cold ? await withScratch(cacheDir, install) : [setup];
  const floor = cold + sum([...solved.builds, ...solved.suites].map((step) => step.seconds));
  const { verdict } = verification;
  return { ...row, verdict, graded: gradedTests(verification).length, floor, load: loadavg()[0] ?? 0 };
}

const totalOf = ({ seconds }: Row): number => sum(Object.values(seconds));

function print(row: Row): void {
  const times = [...PHASES.map((phase) => row.seconds[phase]), totalOf(row), row.floor].map((time) => time.toFixed(0));
  console.log(`| ${[row.id, row.verdict, row.graded, ...times, row.load.toFixed(1)].join(' | ')} |`);
}

const stored = await readFile(results, 'utf8').catch(() => '');
const rows: Row[] = stored.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
const heads = ['Candidate', 'Verdict', 'Graded', ...PHASES, 'total', 'floor', 'load'];
console.log(`| ${heads.join(' | ')} |\n|${heads.map(() => '---|').join('')}`);
rows.forEach(print);
for (const candidate of await readCandidates(positionals, { cacheDir })) {
  if (rows.some(({ id }) => id === candidate.id)) continue;
  const row = await measure(candidate, work);
  await appendFile(results, `${JSON.stringify(row)}\n`);
  rows.push(row);
  print(row);
}
const totals = rows.map(totalOf).sort((a, b) => a - b);
const [median = 0, floor] = [totals[Math.floor(totals.length / 2)], sum(rows.map((row) => row.floor))];
console.log(
  `\nIn all ${sum(totals).toFixed(0)} s, on a floor of ${floor.toFixed(0)} s. The median is ${median.toFixed(0)} s.`,
);
console.log(`Lockstep's own memory peaked at ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MB.`);
