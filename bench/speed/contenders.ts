import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { mapLimited } from '../../src/jobs/batch.ts';
import { packagePath } from '../../src/store/package.ts';
import { type Task, writeFiles } from './tasks.ts';

export const AT_ONCE = 2;

export interface Setting {
  /** A scratch folder. */
  root: string;
  image: string;
  sandbox: 'docker' | 'local';
}

/** Does what need not be timed, and gives the work to time. That work throws unless every patch passes. */
export type Contender = (task: Task, patches: string[], setting: Setting) => Promise<() => Promise<void>>;

export function exec(
  program: string,
  args: string[],
  options: { cwd?: string; input?: string; env?: object } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, ...options.env };
    const child = execFile(program, args, { cwd: options.cwd, env, maxBuffer: 1e9 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

export function scratch({ root }: Setting): string {
  return mkdtempSync(path.join(root, 'work-'));
}

export function lockstep(args: string[], { root, sandbox }: Setting): Promise<string> {
  const flags = ['--sandbox', sandbox, '--concurrency', `${AT_ONCE}`, '--json'];
  return exec(process.execPath, [packagePath('dist/cli/main.js'), ...args, ...flags], {
    env: { LOCKSTEP_CACHE: path.join(root, 'cache') },
  });
}

export const grading: Contender = async (task, patches, setting) => {
  await lockstep(['verify', task.dir, '--repeat', '1'], setting);
  const dir = scratch(setting);
  const lines = patches.map((app, index) =>
    JSON.stringify({ instance_id: task.name, attempt: index + 1, model_patch: { app } }),
  );
  writeFileSync(`${dir}/predictions.jsonl`, lines.join('\n'));
  return async () => {
    const output = await lockstep(
      ['grade', `${dir}/predictions.jsonl`, '--instances', task.dir, '--out', `${dir}/run`],
      setting,
    );
    if (JSON.parse(output).summary.resolved !== patches.length)
      throw new Error(`not every patch was resolved: ${output}`);
  };
};

/** As many evaluations as there are patches: half with the reference, and half without. */
export const verifying: Contender = async (task, patches, setting) => {
  await lockstep(['verify', task.dir, '--repeat', '1'], setting);
  return async () =>
    void (await lockstep(['verify', task.dir, '--fresh', '--repeat', `${patches.length / 2}`], setting));
};

/** An image with the repository at /testbed, hidden tests included. */
export async function bakedImage(task: Task, setting: Setting): Promise<string> {
  const [dir, tag] = [scratch(setting), `lockstep-bench:${task.name}`];
  writeFiles(`${dir}/app`, task.files);
  writeFileSync(
    `${dir}/Dockerfile`,
    `FROM ${setting.image}\nCOPY app /testbed\nWORKDIR /testbed\nRUN git init --quiet\n`,
  );
  await exec('docker', ['build', '--quiet', '--network', 'none', '--tag', tag, dir], { env: { DOCKER_BUILDKIT: '0' } });
  return tag;
}

/** The same commands with no harness: in one bare container each, or on the bare host. */
export const floor: Contender = async (task, patches, setting) => {
  const script = `export REPORT=report.tap; git apply - && ${task.commands}`;
  if (setting.sandbox === 'docker') {
    const run = [
      'run',
      '--rm',
      '--interactive',
      '--network',
      'none',
      await bakedImage(task, setting),
      'sh',
      '-c',
      script,
    ];
    return async () => void (await mapLimited(patches, AT_ONCE, (input) => exec('docker', run, { input })));
  }
  const jobs = patches.map((input) => ({ input, cwd: scratch(setting) }));
  for (const { cwd } of jobs) writeFiles(cwd, task.files);
  return async () => void (await mapLimited(jobs, AT_ONCE, (job) => exec('sh', ['-c', script], job)));
};
