// Times grading and verification against the floor and the peers, in one run:
//   npm run bench -- [--image IMAGE] [--sandbox docker|local] [--task tiny|realistic] [--rounds N] [--no-peers]
// Docker is measured where an engine has the image. See docs/speed.md.
import { mkdtempSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { removeTree } from '../src/store/files.ts';
import { packagePath } from '../src/store/package.ts';
import { AT_ONCE, type Contender, exec, floor, grading, type Setting, verifying } from './speed/contenders.ts';
import { installedPeers } from './speed/peers.ts';
import { realisticTask, type Task, tinyTask } from './speed/tasks.ts';

const { values } = parseArgs({
  options: {
    image: { type: 'string', default: process.env.LOCKSTEP_TEST_IMAGE ?? 'node:22-bookworm' },
    sandbox: { type: 'string' },
    task: { type: 'string' },
    rounds: { type: 'string' },
    patches: { type: 'string', default: '12' },
    'no-peers': { type: 'boolean' },
  },
});

const PATCHES = Number(values.patches);
// It slows every start of Node on the host and none in a sandbox, which would flatter the sandbox.
delete process.env.NODE_EXTRA_CA_CERTS;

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

async function sandboxes(): Promise<Setting['sandbox'][]> {
  const asked = (['docker', 'local'] as const).filter((name) => name === (values.sandbox ?? name));
  if (!asked.includes('docker')) return asked;
  return exec('docker', ['image', 'inspect', values.image]).then(
    () => asked,
    () => {
      console.error(`No engine has the image ${values.image}, so Docker is not measured. Pull it, or pass --image.`);
      return asked.filter((name) => name !== 'docker');
    },
  );
}

const root = mkdtempSync(path.join(tmpdir(), 'lockstep-bench-'));
try {
  console.log(
    `${cpus().length} x ${cpus()[0]?.model}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}`,
  );
  const measured = await sandboxes();
  const help = (): Promise<string> => exec(process.execPath, [packagePath('dist/cli/main.js'), '--help']);
  const helpTimes: number[] = [];
  for (let round = 0; round < 11; round++) helpTimes.push(await seconds(help));
  console.log(`lockstep --help: ${Math.round(1000 * median(helpTimes))} ms\n`);
  console.log(
    `| Sandbox | Task | ${PATCHES} evaluations, ${AT_ONCE} at a time | Seconds | x floor |\n|---|---|---|--:|--:|`,
  );
  const tasks = [tinyTask(root, values.image), realisticTask(root, values.image)];
  for (const sandbox of measured) {
    const peers = values['no-peers'] ? [] : installedPeers(sandbox);
    for (const task of tasks.filter(({ name }) => name === (values.task ?? name))) {
      const setting = { root, image: values.image, sandbox };
      const rounds = Number(values.rounds ?? (task.name === 'tiny' ? 5 : 1));
      const rows = await measure({ floor, grade: grading, verify: verifying }, task, setting, rounds);
      console.error(`Load after ${sandbox}, ${task.name}: ${loadavg()[0]?.toFixed(1)}`);
      // Once each: they take minutes, mostly in fixed waits.
      for (const [name, peer] of peers) {
        await measure({ [name]: peer }, task, setting, 1).then(
          (row) => rows.push(...row),
          (error: Error) => console.error(`${name} did not run here: ${error.message}`),
        );
      }
      for (const [name, taken] of rows) {
        console.log(
          `| ${sandbox} | ${task.name} | ${name} | ${taken.toFixed(2)} | ${(taken / (rows[0]?.[1] ?? 0)).toFixed(2)} |`,
        );
      }
    }
  }
  console.log(`\nLoad at the end: ${loadavg()[0]?.toFixed(1)}`);
} finally {
  await removeTree(root);
}
