// Other harnesses on the same work, each from the same prebuilt image, with the hidden tests already in it.
import { readdirSync, readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { findProgram } from '../../src/sandbox/local/host-view.ts';
import { AT_ONCE, bakedImage, type Contender, exec, type Setting, scratch } from './contenders.ts';
import { writeFiles } from './tasks.ts';

/** None of them may call home, or look for a data set. */
const env = { HARBOR_TELEMETRY: '0', LITELLM_LOCAL_MODEL_COST_MAP: 'True', HF_HUB_OFFLINE: '1' };

function expectAll(name: string, passed: number, patches: readonly string[]): void {
  if (passed !== patches.length) throw new Error(`${name} passed ${passed} of ${patches.length} patches`);
}

const swebench: Contender = async (task, patches, setting) => {
  const [cwd, image] = [scratch(setting), await bakedImage(task, setting)];
  const script = [
    '#!/bin/bash',
    'set -uxo pipefail',
    'cd /testbed',
    ": '>>>>> Start Test Output'",
    `export REPORT=report.tap; ${task.commands}; cat $REPORT`,
    ": '>>>>> End Test Output'",
  ];
  const rows = patches.map((patch, index) => ({
    instance_id: `bench__app-${index}`,
    repo: 'bench/app',
    version: '1',
    image,
    eval_script: script.join('\n'),
    log_parser: 'parse_log_tap',
    eval_type: 'pass_and_fail',
    // Its TAP parser keeps the dash.
    FAIL_TO_PASS: ['- answers'],
    PASS_TO_PASS: [],
    model_name_or_path: 'bench',
    model_patch: patch,
  }));
  writeFiles(cwd, { 'rows.json': JSON.stringify(rows) });
  const args = [
    'eval',
    'rows.json',
    '--predictions',
    'rows.json',
    '--run-id',
    `bench${process.pid}`,
    '--workers',
    `${AT_ONCE}`,
  ];
  return async () => {
    await exec('swebench', args, { cwd, env });
    const report = JSON.parse(readFileSync(`${cwd}/bench.bench${process.pid}.json`, 'utf8'));
    expectAll('swebench', report.resolved_instances, patches);
  };
};

/** Its oracle applies the patch, and the verifier shares its container, which is Harbor's quickest way. */
const harbor: Contender = async (task, patches, setting) => {
  const [cwd, image] = [scratch(setting), await bakedImage(task, setting)];
  for (const [index, patch] of patches.entries()) {
    writeFiles(`${cwd}/tasks/app-${index}`, {
      'instruction.md': 'Make answer.js export 42.\n',
      'task.toml': `[verifier]\nenvironment_mode = "shared"\n[environment]\ndocker_image = "${image}"\n`,
      'environment/Dockerfile': `FROM ${image}\n`,
      'solution/fix.patch': patch,
      'solution/solve.sh': '#!/bin/sh\ngit apply /solution/fix.patch\n',
      'tests/test.sh': `#!/bin/sh\nexport REPORT=report.tap\n{ ${task.commands} && echo 1 >&3 || echo 0 >&3; } 3>/logs/verifier/reward.txt\n`,
    });
  }
  return async () => {
    const args = ['--path', 'tasks', '--agent', 'oracle', '--n-concurrent', `${AT_ONCE}`, '--job-name', 'bench'];
    await exec('harbor', ['run', ...args, '--yes', '--quiet'], { cwd, env });
    const files = readdirSync(`${cwd}/jobs`, { recursive: true, encoding: 'utf8' });
    const rewards = files
      .filter((file) => file.endsWith('reward.txt'))
      .map((file) => readFileSync(`${cwd}/jobs/${file}`, 'utf8'));
    expectAll('harbor', rewards.filter((reward) => Number(reward) === 1).length, patches);
  };
};

const INSPECT_TASK = `import json
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.util import sandbox

work = json.load(open("work.json"))

@scorer(metrics=[accuracy()])
def tests():
    async def score(state, target):
        result = await sandbox().exec(["sh", "-c", work["script"]], input=state.input_text, cwd=state.metadata["cwd"])
        return Score(value=int(result.success))
    return score

@task
def bench():
    samples = [Sample(input=job["patch"], metadata=job) for job in work["jobs"]]
    return Task(dataset=samples, solver=[], scorer=tests(), sandbox=work["sandbox"])
`;

interface InspectLog {
  error?: { message: string };
  samples?: { scores?: { tests?: { value: number } } }[];
}

/** One command for each sample, and no model. Its local sandbox is the bare host, with the files already in place. */
const inspect: Contender = async (task, patches, setting) => {
  const { sandbox } = setting;
  const cwd = scratch(setting);
  const jobs = patches.map((patch) => ({ patch, cwd: sandbox === 'docker' ? '/testbed' : scratch(setting) }));
  const script = `export REPORT=report.tap; git apply - && ${task.commands}`;
  writeFiles(cwd, { 'bench.py': INSPECT_TASK, 'work.json': JSON.stringify({ jobs, script, sandbox }) });
  if (sandbox === 'docker') {
    // As in the Compose file that Inspect generates.
    const idle = { command: 'tail -f /dev/null', init: true, network_mode: 'none', stop_grace_period: '1s' };
    const service = { image: await bakedImage(task, setting), 'x-local': true, ...idle };
    writeFiles(cwd, { 'compose.yaml': stringify({ services: { default: service } }) });
  } else for (const job of jobs) writeFiles(job.cwd, task.files);
  return async () => {
    const args = ['--model', 'none', '--max-samples', `${AT_ONCE}`, '--display', 'none', '--log-format', 'json'];
    await exec('inspect', ['eval', 'bench.py', ...args], { cwd, env });
    const [log] = readdirSync(`${cwd}/logs`).filter((name) => name.includes('bench'));
    const { error, samples = [] }: InspectLog = JSON.parse(readFileSync(`${cwd}/logs/${log}`, 'utf8'));
    if (error) throw new Error(error.message.split('\n')[0]);
    expectAll('inspect', samples.filter(({ scores }) => scores?.tests?.value === 1).length, patches);
  };
};

/** Those that have such a sandbox, and whose command is on the PATH. */
export function installedPeers(sandbox: Setting['sandbox']): [string, Contender][] {
  const all = Object.entries(sandbox === 'docker' ? { swebench, harbor, inspect } : { inspect });
  for (const [name] of all) if (!findProgram(name)) console.error(`${name} is not installed, so it is not measured.`);
  return all.filter(([name]) => findProgram(name));
}
