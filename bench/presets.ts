// Runs real agents against a scripted provider, and compares Lockstep's counts with the provider's own.
// It proves the plumbing, and says nothing of an agent's skill. The first run installs each agent, so it needs network.
//
//   npx tsx bench/presets.ts pi=openai claude-code=anthropic opencode=openai/deepseek-v4 -- --sandbox docker
import { spawn } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { packagePath } from '../src/store/package.ts';
import { startProvider } from '../test/support/provider.ts';

const MODELS = {
  openai: 'openai/gpt-6.1-sol',
  anthropic: 'anthropic/claude-sonnet-5-5',
  google: 'google/gemini-3.8-flash',
};
const SHELL_TOOL = /^(bash|shell|shell_command|exec_command|run_shell_command)$/i;

const args = process.argv.slice(2);
const split = args.includes('--') ? args.indexOf('--') : args.length;
const work = mkdtempSync(path.join(tmpdir(), 'lockstep-presets-'));
const instance = path.join(work, 'log-redaction');
cpSync(packagePath('instances/log-redaction'), instance, { recursive: true });

// An agent's commands must find what the instance puts on the search path.
const manifest = path.join(instance, 'instance.yaml');
writeFileSync(
  manifest,
  readFileSync(manifest, 'utf8').replace('  env:\n', () => '  env:\n    PATH: /own-tools:$PATH\n'),
);

/** One command for each repository, which applies its part of the reference. */
const commands = ['logkit', 'checkout'].map((repo) => {
  const patch = readFileSync(path.join(instance, 'solution', `${repo}.patch`)).toString('base64');
  return `echo "$PATH" | grep -q /own-tools && echo ${patch} | base64 -d | git -C /workspace/${repo} apply && echo applied-${repo}`;
});

/** A call of the agent's own shell tool, in the form that the agent declared. */
function shellCall(body, command) {
  const declared = [...(body.tools ?? []), ...[body.input ?? []].flat().flatMap((item) => item.tools ?? [])];
  const tools = declared.flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool.tools ?? tool);
  // Codex has its newer models call the shell from JavaScript.
  if (tools.some(({ type, name }) => type === 'custom' && name === 'exec')) {
    return { name: 'exec', input: `text(await tools.exec_command(${JSON.stringify({ cmd: command })}))` };
  }
  const tool = tools.find(({ name }) => SHELL_TOOL.test(name));
  if (!tool) return undefined;
  const { properties, required = [] } = tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema;
  const key = 'cmd' in properties ? 'cmd' : 'command';
  const value = properties[key].type === 'array' ? ['sh', '-c', command] : command;
  return { name: tool.name, args: { ...Object.fromEntries(required.map((name) => [name, 'edit'])), [key]: value } };
}

for (const pair of args.slice(0, split)) {
  const [agent, wanted] = pair.split('=');
  const model = MODELS[wanted] ?? wanted;
  const script = [...commands, ...(agent === 'mini-swe-agent' ? ['echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT'] : [])];
  const server = await startProvider(({ body }) => {
    const call = script[0] && shellCall(body, script[0]);
    return call ? { text: `${script.shift() && script.length} more after this.`, tools: [call] } : 'Done.';
  });
  const out = path.join(work, pair.replace(/\W/g, '-'));
  const run = ['run', instance, '--agent', agent, '--model', model, '--out', out, '--json', ...args.slice(split + 1)];
  const child = spawn(process.execPath, [...process.execArgv, packagePath('src/cli/main.ts'), ...run], {
    env: { ...process.env, ...server.env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [trial] = JSON.parse((await text(child.stdout)) || '{"trials":[{}]}').trials;
  server.close();
  const countsEqual = isDeepStrictEqual([trial.usage, trial.steps], [server.usage, server.answered]);
  // To be read, or checked against a provider's schema.
  writeFileSync(`${out}.requests.json`, JSON.stringify([...server.requests, ...server.refused]));
  const refused = [...new Set(server.refused.map(({ complaint }) => complaint))];
  const protocols = [...new Set(server.requests.map(({ protocol }) => protocol))];
  const { status, stopReason, steps, usage, modelSettings, seconds } = trial;
  console.log(
    JSON.stringify({
      agent,
      model,
      protocols,
      status,
      stopReason,
      countsEqual,
      refused,
      steps,
      usage,
      modelSettings,
      seconds,
      out,
    }),
  );
  if (status !== 'resolved' || stopReason !== 'finished' || !countsEqual || refused.length > 0) process.exitCode = 1;
}
