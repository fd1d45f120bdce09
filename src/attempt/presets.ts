import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { nameSchema } from '../instance/manifest.ts';
import type { Session, SetupStep } from '../sandbox/sandbox.ts';
import { commandLine, quote } from '../sandbox/shell-words.ts';
import { packagePath } from '../store/package.ts';
import { readYaml } from '../store/yaml.ts';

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

export async function installStep(name: string, preset: Preset): Promise<SetupStep | undefined> {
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
  return { name: `the install of ${name}`, script: script.join('\n'), timeoutSeconds: INSTALL_SECONDS };
}

/** An agent's own dependencies can include a later release of a task's repository: no import finds it, but `find` would. */
export async function findCopies(session: Session, repos: readonly string[]): Promise<string[]> {
  const script = String.raw`for repo in ${commandLine(repos)}; do
    { echo "$repo"; for file in package.json pyproject.toml setup.cfg setup.py; do
        sed -n 's/^[ \t]*"*name"* *[:=] *[^A-Za-z0-9@]*\([A-Za-z0-9@/._-]*\).*/\1/p' "$repo/$file" | head -n 1
      done; } | sort -u | while read -r name; do
      find "${AGENT_DIR}" -type d \( -path "*/node_modules/$name" -o -iname "$(echo "$name" | tr .- __)-*.dist-info" \)
    done
  done 2>/dev/null`;
  const { log } = await session.exec(script, { timeoutSeconds: SEARCH_SECONDS });
  return [...new Set(log.split('\n').filter(Boolean))];
}
