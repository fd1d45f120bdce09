// What the harness itself costs as a run grows, and whether many projects with services fit on one engine:
//   npm run build && npx tsx bench/scale.ts [--trials 1000,10000] [--services 40 --image IMAGE]
import { mkdtempSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import { removeTree } from '../src/store/files.ts';
import { packagePath } from '../src/store/package.ts';
import { exec } from './speed/contenders.ts';
import { writeFiles } from './speed/tasks.ts';

const INSTANCES = 10;

const { values } = parseArgs({
  options: {
    trials: { type: 'string', default: '1000,10000' },
    services: { type: 'string' },
    image: { type: 'string', default: 'node:22-bookworm' },
  },
});
const root = mkdtempSync(path.join(tmpdir(), 'lockstep-scale-'));

function writeInstance(dir: string, id: string, check: string, files: Record<string, string> = {}): void {
  const run = `{ echo 1..1; ${check} || printf 'not '; echo ok 1 - new; } >"$REPORT"`;
  const suites = [{ name: 'app', dir: 'app', run, format: 'tap' }];
  const manifest = {
    format: 1,
    id,
    kind: 'single',
    repos: { app: { path: 'app' } },
    environment: { image: values.image },
    suites,
  };
  writeFiles(`${dir}/${id}`, {
    'instance.yaml': stringify(manifest),
    'app/state': 'old\n',
    'solution/app/state': 'new\n',
    ...files,
  });
}

/** Runs the command, which says as it exits what its own process used. */
async function measured(args: string[]): Promise<{ output: string; text: string; seconds: number; cpu: number }> {
  const probe = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;
  const start = performance.now();
  const printed = await exec(process.execPath, ['--import', probe, packagePath('dist/cli/main.js'), ...args], {
    env: { LOCKSTEP_CACHE: `${root}/cache` },
  });
  const seconds = (performance.now() - start) / 1000;
  const end = printed.trimEnd().lastIndexOf('\n');
  const usage: NodeJS.ResourceUsage = JSON.parse(printed.slice(end));
  const cpu = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  const text = `${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${Math.round(usage.maxRSS / 1024)} MB`;
  return { output: printed.slice(0, end), text, seconds, cpu };
}

/** The reference agent again and again: every trial is planned, scored and stored, and its evaluation is cached. */
async function trials(counts: number[]): Promise<void> {
  for (let index = 0; index < INSTANCES; index++) writeInstance(`${root}/plain`, `plain-${index}`, 'grep -q new state');
  await measured(['verify', `${root}/plain`, '--sandbox', 'local', '--repeat', '1']);
  for (const count of counts) {
    const flags = ['--agent', 'reference', '--attempts', `${count / INSTANCES}`, '--sandbox', 'local', '--json'];
    const run = ['run', `${root}/plain`, ...flags, '--out', `${root}/run-${count}`];
    const { output, text, seconds, cpu } = await measured(run);
    if (JSON.parse(output).summary.resolved !== count) throw new Error(`not all of ${count} trials were resolved`);
    const each = (total: number): string => ((1000 * total) / count).toFixed(1);
    console.log(`${count} trials: ${text}; each ${each(seconds)} ms, ${each(cpu)} ms of CPU`);
    console.log(`  resumed when finished: ${(await measured(run)).text}`);
  }
}

async function services(count: number): Promise<void> {
  const compose = stringify({
    services: {
      copy: { command: ['sh', '-c', 'cp app/state served; exec sleep 999'], healthcheck: { test: 'test -f served' } },
    },
  });
  for (let index = 0; index < count; index++) {
    writeInstance(`${root}/served`, `served-${index}`, 'getent hosts copy >&2 && grep -q new ../served', {
      'compose.yaml': compose,
    });
  }
  let most = 0;
  const watching = setInterval(async () => {
    const names = await exec('docker', ['network', 'ls', '--quiet', '--filter', 'name=lockstep-']);
    most = Math.max(most, names.split('\n').length - 1);
  }, 2000);
  const flags = ['--sandbox', 'docker', '--concurrency', `${count}`, '--repeat', '1', '--json'];
  const { output, text } = await measured(['verify', `${root}/served`, ...flags]).finally(() =>
    clearInterval(watching),
  );
  const valid = JSON.parse(output).instances.filter(({ verdict }: { verdict: string }) => verdict === 'valid').length;
  console.log(`${valid} of ${count} instances with a service are valid, with up to ${most} networks at once: ${text}`);
}

try {
  console.log(`Load ${loadavg()[0]?.toFixed(1)}`);
  await (values.services ? services(Number(values.services)) : trials(values.trials.split(',').map(Number)));
} finally {
  await removeTree(root);
}
