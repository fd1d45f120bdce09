// Times grading and verification against the floor and the peers, in one run:
//   npm run bench -- [--image IMAGE] [--sandbox docker|local] [--task tiny|realistic] [--rounds N] [--no-peers]
import { mkdtempSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { removeTree } from '../src/store/files.ts';
import { packagePath } from '../src/store/package.ts';
import { AT_ONCE, type Contender, exec, floor, grading, type Setting, verifying } from './speed/contenders.ts';
import { realisticTask, type Task, tinyTask } from './speed/tasks.ts';

const PATCHES = 12;

const { values } = parseArgs({
  options: {
    image: { type: 'string', default: 'node:22-bookworm' },
    sandbox: { type: 'string' },
    task: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    'no-peers': { type: 'boolean' },
  },
});

const median = (numbers: number[]): number =>
  numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)] ?? Number.NaN;

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The contenders take turns, so that a change in the machine's load falls on all of them. */
async function measure(
  contenders: Record<string, Contender>,
  task: Task,
  setting: Setting,
  rounds: number,
): Promise<[string, number][]> {
  const times = Object.entries(contenders).map(([name, contender]) => ({ name, contender, taken: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { contender, taken } of times) {
      taken.push(await seconds(await contender(task, Array.from({ length: PATCHES }, task.patch), setting)));
    }
  }
  return times.map(({ name, taken }) => [name, median(taken)]);
}

const root = mkdtempSync(path.join(tmpdir(), 'lockstep-bench-'));
try {
  console.log(
    `${cpus().length} x ${cpus()[0]?.model}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}`,
  );
  const help = (): Promise<string> => exec(process.execPath, [packagePath('dist/cli/main.js'), '--help']);
  const helpTimes: number[] = [];
  for (let round = 0; round < 11; round++) helpTimes.push(await seconds(help));
  console.log(`lockstep --help: ${Math.round(1000 * median(helpTimes))} ms\n`);
  console.log(
    `| Sandbox | Task | ${PATCHES} evaluations, ${AT_ONCE} at a time | Seconds | x floor |\n|---|---|---|--:|--:|`,
  );
  const tasks = [tinyTask(root, values.image), realisticTask(root, values.image)];
  for (const sandbox of (['docker', 'local'] as const).filter((name) => name === (values.sandbox ?? name))) {
    for (const task of tasks.filter(({ name }) => name === (values.task ?? name))) {
      const setting = { root, image: values.image, sandbox };
      const rows = await measure({ floor, grade: grading, verify: verifying }, task, setting, Number(values.rounds));
      for (const [name, taken] of rows) {
        console.log(
          `| ${sandbox} | ${task.name} | ${name} | ${taken.toFixed(2)} | ${(taken / (rows[0]?.[1] ?? 0)).toFixed(2)} |`,
        );
      }
    }
  }
} finally {
  await removeTree(root);
}
