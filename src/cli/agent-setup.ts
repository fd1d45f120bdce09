import type { AgentSetup, AgentSpec } from '../attempt/job.ts';
import { readPresets } from '../attempt/presets.ts';
import { readPrompt } from '../attempt/prompt.ts';
import { InputError } from '../instance/errors.ts';
import { parseAllowedHost } from '../model/allowed-hosts.ts';
import { endpointOf, PROVIDERS, parseModel } from '../model/endpoint.ts';
import { isScripted } from '../run/agent-plan.ts';
import { type AgentFlags, DEFAULT_MAX_STEPS, DEFAULT_RETRIES } from './agent-options.ts';
import { note } from './terminal.ts';

/** With `temporal`, keys and variables are the workers' own, and cannot be checked from here. */
type Flags = AgentFlags & { maxCost?: number; temporal?: string };

/** Checks the agent's flags and reads the files that they name, before anything is built or spent. */
export async function agentSetupOf(flags: Flags): Promise<AgentSetup> {
  const agent = await agentOf(flags);
  const tuned = [flags.reasoningEffort, flags.temperature, flags.maxOutputTokens, flags.contextTokens];
  if (!flags.model && tuned.some((value) => value !== undefined)) {
    throw new InputError('--reasoning-effort, --temperature, --max-output-tokens and --context-tokens go with --model');
  }
  if (isScripted(agent)) {
    if (flags.model) throw new InputError(`--agent ${agent.kind} uses no model`);
    return { agent };
  }
  if (agent.kind === 'outside') checkOutside(flags);
  const allowHosts = flags.allowHost && [...new Set(flags.allowHost)].sort();
  allowHosts?.forEach(parseAllowedHost);
  const steps = flags.model ? (flags.maxSteps ?? DEFAULT_MAX_STEPS) : undefined;
  const setup = {
    agent,
    ...(await modelOf(agent, flags)),
    prompt: flags.prompt && (await readPrompt(flags.prompt)),
    limits: { seconds: flags.maxSeconds, steps, costUsd: flags.maxTrialCost },
    env: flags.env && Object.fromEntries(flags.env.map((flag) => variableOf(flag, flags))),
    allowHosts,
  };
  if (!flags.temporal) await askProvider(setup);
  return setup;
}

async function agentOf({ agent: name = '', agentCommand, retries, presets: file }: AgentFlags): Promise<AgentSpec> {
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

function checkOutside({ temporal, model, maxCost, maxTrialCost, maxSteps }: Flags): void {
  if (temporal) throw new InputError('--agent outside works on this machine, so it does not go with --temporal');
  if (model) throw new InputError('--agent outside brings its own model. Name that in results with --label.');
  if (maxCost ?? maxTrialCost ?? maxSteps)
    throw new InputError(
      'an outside agent cannot be metered, so no limit on cost or steps can be kept. Use --max-seconds.',
    );
}

async function modelOf(agent: AgentSpec, flags: Flags): Promise<Omit<AgentSetup, 'agent'>> {
  const { model, prices } = flags;
  const capped = flags.maxCost !== undefined || flags.maxTrialCost !== undefined;
  if (!model) {
    if (agent.kind !== 'command' && agent.kind !== 'outside')
      throw new InputError(`--agent ${flags.agent} needs --model, as in --model openai/gpt-6.1-sol`);
    if (flags.allowHost && (capped || flags.maxSteps)) {
      throw new InputError('steps and cost are measured at the gateway, so a limit on them needs --model');
    }
    return {};
  }
  if (agent.kind === 'preset' && !agent.preset.providers.includes(parseModel(model).provider)) {
    throw new InputError(
      `${agent.name} speaks only to ${agent.preset.providers.map((name) => `${name}/…`).join(' and ')} models`,
    );
  }
  const endpoint = flags.temporal ? parseModel(model) : endpointOf(model);
  const price = await (await import('../model/prices.ts')).priceFor(endpoint, { file: prices, capped, onNotice: note });
  const { reasoningEffort, temperature, maxOutputTokens, contextTokens } = flags;
  return { model, price, reasoningEffort, temperature, maxOutputTokens, contextTokens };
}

/** Asks the provider whether it takes the key, the model and its settings. */
async function askProvider({ model, reasoningEffort, temperature, maxOutputTokens }: AgentSetup): Promise<void> {
  if (!model) return;
  const { checkModel } = await import('../model/preflight.ts');
  await checkModel(endpointOf(model), { reasoningEffort, temperature, maxOutputTokens }, note);
}

function variableOf(flag: string, { model, temporal }: Flags): [string, string | null] {
  const [name = '', value = null] = flag.split(/=(.*)/s);
  // The flag's text is not repeated here: it may be a secret.
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new InputError('--env takes NAME or NAME=VALUE');
  const gateways: string[] = Object.values(PROVIDERS).flatMap((facts) => [
    ...facts.urlVariables,
    ...facts.keyVariables,
  ]);
  if (model && gateways.includes(name)) {
    throw new InputError(`--env ${name}: with --model the gateway sets this, and the real one stays on the host`);
  }
  if (value === null && !temporal && process.env[name] === undefined)
    throw new InputError(`--env ${name}: this variable is not set`);
  return [name, value];
}
