import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf } from '../instance/errors.ts';
import { nameSchema } from '../instance/manifest.ts';
import type { Session, SetupStep } from '../sandbox/sandbox.ts';
import { commandLine, quote } from '../sandbox/shell-words.ts';
import { packagePath } from '../store/package.ts';
import { readYaml } from '../store/yaml.ts';
import type { WorkbenchOptions } from '../workspace/workbench.ts';

const AGENT_DIR = '$HOME/.lockstep-agent';
const INSTALL_SECONDS = 1800;
const SEARCH_SECONDS = 120;

const presetSchema = z.strictObject({
  version: z.string().min(1),
  /** Those whose protocol it speaks. */
  providers: z
    .array(z.enum(['openai', 'anthropic', 'google']))
    .min(1)
    .default(['openai', 'anthropic', 'google']),
  /** Runs once for each environment, with network, in $LOCKSTEP_AGENT_DIR. */
  install: z.string().min(1).optional(),
  /** Runs in $WORKSPACE, with no terminal. */
  command: z.string().min(1),
});

export const presetsFileSchema = z.strictObject({
  format: z.literal(1).default(1),
  agents: z.record(nameSchema, presetSchema),
});

export type Preset = z.output<typeof presetSchema>;

/** The presets that ship with Lockstep, and over them those of the user's file. */
export async function readPresets(file?: string): Promise<Map<string, Preset>> {
  const files = [packagePath('assets/agents/presets.yaml'), ...(file ? [file] : [])];
  const contents = await Promise.all(files.map((each) => readYaml(each, presetsFileSchema)));
  return new Map(contents.flatMap(({ agents }) => Object.entries(agents)));
}

function variablesOf({ version }: Preset): string {
  return `export LOCKSTEP_AGENT_DIR="${AGENT_DIR}" LOCKSTEP_AGENT_VERSION=${quote(version)}`;
}

export function presetCommand(preset: Preset): string {
  return `${variablesOf(preset)}\n${preset.command}`;
}

export async function installStep(
  name: string,
  preset: Preset,
  options: WorkbenchOptions,
): Promise<SetupStep | undefined> {
  if (!preset.install) return undefined;
  const helpers = ['setup/toolchain.sh', 'agents/install.sh'].map((file) =>
    readFile(packagePath(`assets/${file}`), 'utf8'),
  );
  // An install has no business in the task's workspace.
  const script = [
    variablesOf(preset),
    'WORKSPACE=$LOCKSTEP_AGENT_DIR',
    ...(await Promise.all(helpers)),
    preset.install,
  ];
  const needsConda = /\b(install_npm|install_python|conda_install)\b/.test(preset.install);
  return {
    name: `the install of ${name}`,
    script: script.join('\n'),
    timeoutSeconds: INSTALL_SECONDS,
    prepare: needsConda ? (session) => bringConda(session, options) : undefined,
  };
}

/** Without conda-forge, an image that has a fitting Node or Python of its own will still do. */
async function bringConda(session: Session, options: WorkbenchOptions): Promise<Record<string, string>> {
  const { log: machine } = await session.exec('uname -sm', { timeoutSeconds: SEARCH_SECONDS });
  try {
    const content = await readFile(await (await import('./micromamba.ts')).micromambaFor(machine.trim(), options));
    await session.write(session.scratch, [{ path: 'conda/micromamba', content, kind: 'executable' }]);
    return { LOCKSTEP_CONDA_DIR: `${session.scratch}/conda` };
  } catch (error) {
    options.signal.throwIfAborted();
    return { LOCKSTEP_CONDA_PROBLEM: messageOf(error) };
  }
}

/** An agent's own dependencies can include a later release of a task's repository: no import finds it, but `find` would. */
export async function findCopies(session: Session, repos: readonly string[]): Promise<string[]> {
  const search = await readFile(packagePath('assets/agents/find-copies.sh'), 'utf8');
  const script = `LOCKSTEP_AGENT_DIR="${AGENT_DIR}"; set -- ${commandLine(repos)}\n${search}`;
  const { log } = await session.exec(script, { timeoutSeconds: SEARCH_SECONDS });
  return [...new Set(log.split('\n').filter(Boolean))];
}
