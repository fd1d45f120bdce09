import type { AgentSetup, AgentSpec } from '../attempt/job.ts';
import { readPresets } from '../attempt/presets.ts';
import { readPrompt } from '../attempt/prompt.ts';
import { InputError } from '../instance/errors.ts';
import { parseAllowedHost } from '../model/allowed-hosts.ts';
import { endpointOf, PROVIDERS, parseModel } from '../model/endpoint.ts';
import { isScripted } from '../run/agent-plan.ts';
import { DEFAULT_MAX_STEPS, DEFAULT_RETRIES } from './agent-defaults.ts';
import type { AgentOptions, RunOptions } from './options.ts';

/** With `temporal`, keys and variables are the workers' own, and cannot be checked from here. */
type Given = AgentOptions & Pick<RunOptions, 'maxCost' | 'temporal' | 'onNotice'>;

/** Checks the agent's options and reads the files that they name, before anything is built or spent. */
export async function agentSetupOf(options: Given): Promise<AgentSetup> {
  const agent = await agentOf(options);
  const tuned = [options.reasoningEffort, options.temperature, options.maxOutputTokens, options.contextTokens];
  if (!options.model && tuned.some((value) => value !== undefined)) {
    throw new InputError('--reasoning-effort, --temperature, --max-output-tokens and --context-tokens go with --model');
  }
  if (isScripted(agent)) {
    if (options.model) throw new InputError(`--agent ${agent.kind} uses no model`);
    return { agent };
  }
  if (agent.kind === 'outside') checkOutside(options);
  const allowHosts = options.allowHost && [...new Set(options.allowHost)].sort();
  allowHosts?.forEach(parseAllowedHost);
  for (const [name, value] of Object.entries(options.env ?? {})) checkVariable(name, value, options);
  const steps = options.model ? (options.maxSteps ?? DEFAULT_MAX_STEPS) : undefined;
  const setup = {
    agent,
    ...(await modelOf(agent, options)),
    prompt: options.prompt && (await readPrompt(options.prompt)),
    limits: { seconds: options.maxSeconds, steps, costUsd: options.maxTrialCost },
    env: options.env,
    allowHosts,
  };
  if (!options.temporal) await askProvider(setup, options);
  return setup;
}

async function agentOf({ agent, retries, presets: file, ...rest }: AgentOptions): Promise<AgentSpec> {
  if (typeof agent !== 'string' && rest.agentCommand)
    throw new InputError('give { command } or agentCommand, not both');
  const [name, agentCommand]: [string, string | undefined] =
    typeof agent === 'string' ? [agent, rest.agentCommand] : ['command', agent.command];
  if (retries !== undefined && name !== 'ace') throw new InputError('--retries goes with --agent ace');
  if (name === 'command') {
    if (!agentCommand) throw new InputError('--agent command needs --agent-command');
    return { kind: name, command: agentCommand };
  }
  if (name === 'outside') {
    if (agentCommand?.trim() === '') throw new InputError('--agent-command is empty');
    return { kind: name, command: agentCommand };
  }
  if (agentCommand) throw new InputError('--agent-command goes with --agent command or --agent outside');
  if (name === 'reference' || name === 'none' || name === 'builtin') return { kind: name };
  if (name === 'ace') return { kind: name, retries: retries ?? DEFAULT_RETRIES };
  const presets = await readPresets(file);
  const preset = presets.get(name);
  if (preset) return { kind: 'preset', name, preset };
  const known = ['builtin', 'ace', 'command', 'outside', 'reference', 'none', ...presets.keys()];
  throw new InputError(`there is no agent "${name}". The agents are ${known.join(', ')}.`);
}

function checkOutside({ temporal, model, maxCost, maxTrialCost, maxSteps }: Given): void {
  if (temporal) throw new InputError('--agent outside works on this machine, so it does not go with --temporal');
  if (model) throw new InputError('--agent outside brings its own model. Name that in results with --label.');
  if (maxCost ?? maxTrialCost ?? maxSteps)
    throw new InputError(
      'an outside agent cannot be metered, so no limit on cost or steps can be kept. Use --max-seconds.',
    );
}

async function modelOf(agent: AgentSpec, options: Given): Promise<Omit<AgentSetup, 'agent'>> {
  const { model, prices } = options;
  const capped = options.maxCost !== undefined || options.maxTrialCost !== undefined;
  if (!model) {
    if (agent.kind !== 'command' && agent.kind !== 'outside')
      throw new InputError(`--agent ${options.agent} needs --model, as in --model openai/gpt-6.1-sol`);
    if (options.allowHost && (capped || options.maxSteps)) {
      throw new InputError('steps and cost are measured at the gateway, so a limit on them needs --model');
    }
    return {};
  }
  if (agent.kind === 'preset' && !agent.preset.providers.includes(parseModel(model).provider)) {
    throw new InputError(
      `${agent.name} speaks only to ${agent.preset.providers.map((name) => `${name}/…`).join(' and ')} models`,
    );
  }
  const endpoint = options.temporal ? parseModel(model) : endpointOf(model);
  const price = await (await import('../model/prices.ts')).priceFor(endpoint, {
    file: prices,
    capped,
    onNotice: options.onNotice,
  });
  const { reasoningEffort, temperature, maxOutputTokens, contextTokens } = options;
  return { model, price, reasoningEffort, temperature, maxOutputTokens, contextTokens };
}

/** Asks the provider whether it takes the key, the model and its settings. */
async function askProvider(
  { model, reasoningEffort, temperature, maxOutputTokens }: AgentSetup,
  { onNotice }: Given,
): Promise<void> {
  if (!model) return;
  const { checkModel } = await import('../model/preflight.ts');
  await checkModel(endpointOf(model), { reasoningEffort, temperature, maxOutputTokens }, onNotice);
}

function checkVariable(name: string, value: string | null, { model, temporal }: Given): void {
  const gateways: string[] = Object.values(PROVIDERS).flatMap((facts) => [
    ...facts.urlVariables,
    ...facts.keyVariables,
  ]);
  if (model && gateways.includes(name)) {
    throw new InputError(`--env ${name}: with --model the gateway sets this, and the real one stays on the host`);
  }
  if (value === null && !temporal && process.env[name] === undefined)
    throw new InputError(`--env ${name}: this variable is not set`);
}
