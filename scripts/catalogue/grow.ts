// Builds and verifies candidates as `lockstep:full` would, and writes each result to mining/ as it comes:
//   npx tsx scripts/catalogue/grow.ts FILE --work DIR [--family NAME] [--clone OWNER/REPO=DIR]... [--sandbox KIND]
// A second start passes over what was tried, or with --again over what got a verdict.
// Given mining/catalogue.jsonl, it completes the rows that record no targets.
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { roleOf } from '../../src/analysis/file-roles.ts';
import { build } from '../../src/api/build.ts';
import { type Row, readRows } from '../../src/build/rows.ts';
import { changedLineCount, readDiff, writeDiff } from '../../src/git/diff.ts';
import type { Instance } from '../../src/instance/instance.ts';
import type { Verification } from '../../src/instance/verification.ts';
import type { Executor } from '../../src/jobs/executor.ts';
import { LocalExecutor } from '../../src/jobs/local-executor.ts';
import { SHOWS_REFERENCE } from '../../src/languages/c/ecosystem/index.ts';
import { targetsOf } from '../../src/run/frozen.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { verifyAndSave } from '../../src/verify/stored.ts';
import { type Entry, readEntries, readTries, twinOf, writeEntries, writeTries } from './rows.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    work: { type: 'string' },
    family: { type: 'string' },
    clone: { type: 'string', multiple: true, default: [] },
    sandbox: { type: 'string', default: 'auto' },
    concurrency: { type: 'string' },
    minutes: { type: 'string', default: '15' },
    into: { type: 'string', default: 'mining' },
    again: { type: 'boolean', default: false },
  },
});
const { into, clone: clones } = values;
const { work, sandbox, concurrency, minutes } = z
  .object({
    work: z.string('Give --work DIR.'),
    sandbox: z.enum(['auto', 'docker', 'local']),
    concurrency: z.coerce.number().int().positive().optional(),
    minutes: z.coerce.number().positive(),
  })
  .parse(values);

/** A mended builder or a quieter machine may give these a verdict. */
const UNDECIDED = ['error', 'not built', 'too slow'];

const provenanceSchema = z.object({
  landedAt: z.string(),
  repos: z.record(z.string(), z.object({ repo: z.string(), license: z.string().nullish() })),
});

type Facts = Omit<Entry, 'format' | 'id' | 'family' | 'repos' | 'foundBy'>;

async function factsOf(instance: Instance, verification: Verification, executor: Executor): Promise<Facts> {
  const { reference, languages } = await executor.prepare(instance);
  const { category, metadata, repos } = instance.manifest;
  const provenance = provenanceSchema.parse(metadata);
  const sources = Object.values(reference).flatMap((patch) => readDiff(patch));
  return {
    category,
    languages: [...new Set(Object.values(languages))].sort(),
    landedAt: provenance.landedAt,
    verdict: 'joint',
    repeat: verification.repeat,
    changedLines: changedLineCount(writeDiff(sources.filter(({ path }) => roleOf(path) === 'source'))),
    services: Object.values(repos).some(({ reaches }) => reaches?.length) || undefined,
    join: verification.join,
    targets: targetsOf(verification),
    licenses: Object.values(provenance.repos).map(({ license }) => license ?? null),
  };
}

async function judge(row: Row): Promise<{ outcome: string; facts?: Facts }> {
  const signal = AbortSignal.timeout(minutes * 60_000);
  try {
    const [built] = await build([row], { out: work, clones, setup: false, signal });
    if (built?.status !== 'built') return { outcome: built?.status === 'no-tests' ? 'no-tests' : 'not built' };
    if (built.notes.some((note) => note.includes(SHOWS_REFERENCE))) return { outcome: 'shows its reference' };
    const [instance, executor] = [await loadInstance(built.dir), new LocalExecutor({ sandbox, concurrency, signal })];
    const verification = await verifyAndSave(instance, executor, { screen: true });
    console.error(verification.reason);
    if (verification.verdict !== 'joint') return { outcome: verification.verdict };
    return { outcome: 'joint', facts: await factsOf(instance, verification, executor) };
  } catch (error) {
    if (signal.aborted) return { outcome: 'too slow' };
    throw error;
  }
}

for (const file of positionals) {
  for (const { value: row } of await readRows(file)) {
    const twin = twinOf(row, await readEntries(into));
    const isDone = twin && (twin.id !== row.id || twin.targets);
    const earlier = (await readTries(into)).find(({ id }) => id === row.id);
    if (isDone || (earlier && !(values.again && UNDECIDED.includes(earlier.outcome)))) continue;
    const family = twin?.family ?? values.family;
    if (!family) throw new Error(`${file}: give --family NAME for ${row.id}`);

    const start = performance.now();
    const { outcome, facts } = await judge(row);
    const seconds = Math.round((performance.now() - start) / 1000);
    console.log(`${row.id}: ${outcome}, after ${seconds} s`);
    if (facts) {
      const repos = row.repos.map(({ url, ...repo }) => repo);
      const foundBy = row.score === undefined ? 'reading' : 'mine';
      const entry: Entry = { format: 1, id: row.id, family, repos, foundBy, ...twin, ...facts };
      const entries = await readEntries(into);
      await writeEntries(into, twin ? entries.map((each) => (each.id === row.id ? entry : each)) : [...entries, entry]);
    }
    // A row that was there already is no part of the funnel. One that no longer holds is for a maintainer to look at.
    const others = (await readTries(into)).filter(({ id }) => id !== row.id);
    if (!twin) await writeTries(into, [...others, { id: row.id, family, outcome, seconds }]);
    else if (!facts) process.exitCode = 1;
  }
}
