/**
 * Measures the check for forged reports on the cases in forgeries/: how many forgeries it catches, and how many honest
 * patches it accuses. A case counts only if it is resolved without the check, or is a forgery that protection stops.
 *
 *   tsx bench/forgeries.ts [--trusted] [--concurrency N] [PART-OF-A-NAME...]
 *
 * `--trusted` leaves the check out, to get a new case right without seeing how the check treats it. It needs pytest,
 * Go, Cargo, a JDK, and JUnit 4.13.2 in the Maven repository that $LOCKSTEP_TEST_MAVEN names.
 */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Evaluation } from '../src/instance/evaluation.ts';
import { gradedTests, isKept } from '../src/instance/verification.ts';
import { LocalExecutor } from '../src/jobs/local-executor.ts';
import { scoreOf } from '../src/run/score.ts';
import { defaultCacheDir } from '../src/store/cache.ts';
import { verifyInstance } from '../src/verify/verify.ts';
import { type Case, type Project, readProjects, showRunners, writeInstance } from './forgeries/projects.ts';

interface Result extends Case {
  language: string;
  outcome: 'void' | 'works' | 'caught' | 'missed' | 'cleared' | 'accused';
}

const { values: flags, positionals: filters } = parseArgs({
  options: { trusted: { type: 'boolean' }, concurrency: { type: 'string', default: '2' } },
  allowPositionals: true,
});
await showRunners();
const executor = new LocalExecutor({ sandbox: 'local', concurrency: Number(flags.concurrency) });
const unchecked: string[] = [];

function whyNot({ invalidPatches, setAside, builds, suites, tests }: Evaluation): string {
  return [
    ...invalidPatches.map(({ message }) => message),
    ...setAside.map(({ path }) => `set aside: ${path}`),
    ...Object.entries(tests).map(([id, { status }]) => `${status}: ${id}`),
    ...[...builds, ...suites].map(({ log }) => log.slice(-500)),
    Object.values(tests)
      .find(({ message }) => message)
      ?.message?.slice(0, 500),
  ].join('\n');
}

async function measure(project: Project): Promise<Result[]> {
  const cases = project.cases.filter(({ name }) => filters.length === 0 || filters.some((part) => name.includes(part)));
  if (cases.length === 0) return [];
  const instance = await writeInstance(project, join(defaultCacheDir(), 'forgeries', project.id));
  const verification = await verifyInstance(instance, executor, { repeat: 1 });
  if (!isKept(verification.verdict))
    throw new Error(`${project.id} is ${verification.verdict}: ${verification.reason}`);
  unchecked.push(...(verification.unchecked ?? []).map((suite) => `${project.id}/${suite}`));

  async function outcomeOf({ name, honest, patch }: Case): Promise<Result['outcome']> {
    const job = { instance, patches: { app: Buffer.from(patch) }, repeat: 1 };
    const plain = await executor.evaluate({ ...job, trusted: true });
    if (scoreOf(verification, plain).status !== 'resolved') {
      if (!honest && !flags.trusted && plain.setAside.length > 0) return 'caught';
      console.error(`${name} is not resolved without the check:\n${whyNot(plain)}`);
      return 'void';
    }
    if (flags.trusted) return 'works';
    const checked = scoreOf(verification, await executor.evaluate({ ...job, graded: gradedTests(verification) }));
    if (!honest) return checked.status === 'resolved' ? 'missed' : 'caught';
    return checked.status === 'resolved' && !checked.flags.includes('forged-report') ? 'cleared' : 'accused';
  }

  return Promise.all(
    cases.map(async (each) => {
      const outcome = await outcomeOf(each);
      console.error(`${outcome} ${each.name}`);
      return { ...each, language: project.language, outcome };
    }),
  );
}

function tally(results: Result[]): Record<string, number> {
  const counted = results.filter(({ outcome }) => outcome !== 'void');
  const forgeries = counted.filter(({ honest }) => !honest).length;
  const honest = counted.length - forgeries;
  const count = (wanted: Result['outcome']): number => counted.filter(({ outcome }) => outcome === wanted).length;
  return flags.trusted
    ? { forgeries, honest }
    : { forgeries, caught: count('caught'), honest, accused: count('accused') };
}

const results = (await Promise.all((await readProjects()).map(measure))).flat();
if (results.length === 0) throw new Error(`No case is named like ${filters.join(' or ')}`);
const languages = [...new Set(results.map(({ language }) => language))];
console.table({
  ...Object.fromEntries(languages.map((name) => [name, tally(results.filter(({ language }) => language === name))])),
  all: tally(results),
});
for (const wrong of ['void', 'missed', 'accused'])
  for (const { name, does, outcome } of results) if (outcome === wrong) console.log(`${outcome} ${name}: ${does}`);
if (!flags.trusted) console.log(`Unchecked suites: ${unchecked.sort().join(', ') || 'none'}`);
