import { readFile } from 'node:fs/promises';
import { InputError } from '../instance/errors.ts';
import { hasServices } from '../instance/instance.ts';
import { hostVariable } from '../sandbox/session.ts';
import { readText } from '../store/input.ts';
import { packagePath } from '../store/package.ts';
import { viewFor } from './agent-workspace.ts';
import type { AttemptJob } from './job.ts';

const FIELDS = ['task', 'workspace', 'repositories', 'services', 'leftOut'] as const;
const FIELD = /\{\{\s*(\w+)\s*\}\}/g;
const RESTARTING =
  'To have a service run your edits, use `$LOCKSTEP_SERVICE restart NAME`. `$LOCKSTEP_SERVICE log NAME` shows its log.';

type Assignment = Pick<AttemptJob, 'instance' | 'focus' | 'revealTests'>;

export function defaultPrompt(): Promise<string> {
  return readFile(packagePath('assets/agents/prompt.md'), 'utf8');
}

export async function readPrompt(file: string): Promise<string> {
  const template = await readText(file);
  const used = [...template.matchAll(FIELD)].map(([, name]) => name);
  const unknown = used.find((name) => !FIELDS.some((field) => field === name));
  if (unknown) throw new InputError(`${file}: there is no {{${unknown}}}. A prompt can use ${FIELDS.join(', ')}.`);
  if (!used.includes('task')) throw new InputError(`${file}: a prompt must have {{task}} where the task goes`);
  return template;
}

/** The instance's task, with what a focus adds to it. */
export function taskOf(job: Assignment): string {
  const { instance, focus } = job;
  const confined = `Change only the repository \`${focus?.repo}\`. The others are read-only`;
  const suites = instance.manifest.suites.map(({ dir, run }) => `- in \`${dir}\`: \`${run.trim()}\``);
  const additions = [
    focus?.mode === 'single-side' && `${confined}, and their part is done already.`,
    focus?.mode === 'challenge' &&
      `${confined}, and will stay as they are. Any design is allowed that makes every test pass.`,
    viewFor(job).hiddenTests &&
      `The tests are in place, and edits to them do not count. They are run like this, and write their report to $REPORT:\n\n${suites.join('\n')}`,
  ].filter(Boolean);
  return additions.length === 0 ? instance.task : `${instance.task}\n---\n\n${additions.join('\n')}\n`;
}

/** `canRestart` is false where another harness runs the agent. */
export function renderPrompt(template: string, job: Assignment, workspace: string, canRestart = true): string {
  const { readonly, hidden } = viewFor(job);
  const { manifest, services } = job.instance;
  const repositories = Object.entries(manifest.repos)
    .filter(([name]) => !hidden.includes(name))
    .map(([name, { build }]) => {
      const building = build ? `, built with \`${build.trim()}\`` : '';
      return `- ${name}${readonly.includes(name) ? ' (read-only)' : building}`;
    });
  const running = services.map(({ name }) => `- ${name}, on the host $${hostVariable(name)}`);
  const values: Record<string, string> = {
    task: taskOf(job).trim(),
    workspace,
    leftOut: leftOut(job, hidden),
    repositories: repositories.join('\n'),
    services: [
      ...(running.length > 0 ? ['These services were started from the code as it is now:', running.join('\n')] : []),
      ...(canRestart && hasServices(job.instance) ? [RESTARTING] : []),
    ].join('\n\n'),
  };
  const trimmed = values.services ? template : template.replace(/^\{\{\s*services\s*\}\}\n\n/m, '');
  return trimmed.replace(FIELD, (field, name: string) => values[name] ?? field);
}

/** The same for any hidden tests. Of `protect` it names only whole folders, since a file's name may be a hidden test's. */
function leftOut({ instance }: Assignment, hidden: readonly string[]): string {
  const patterns = instance.manifest.protect.filter((glob) => !hidden.includes(glob.split('/')[0] ?? ''));
  const folders = patterns.filter((glob) => /\/(\*\*)?$/.test(glob)).map((glob) => `\`${glob}\``);
  const listed = [...folders, ...(folders.length < patterns.length ? ['some files that only the tests use'] : [])];
  return [
    'Some of what you write is left out before the tests are run, so your solution must not depend on it:',
    '',
    '- files outside the repositories, installed packages, and new files that git ignores (`git add -f` keeps one);',
    '- tests and their helpers, fixtures, snapshots and mocks. Write tests if they help you, but keep source out of test folders;',
    `- edits to the test runner's configuration and to the scripts that run the tests, unless the task needs them${listed.length > 0 ? ';' : '.'}`,
    ...(listed.length > 0 ? [`- edits to ${listed.join(', ')}.`] : []),
  ].join('\n');
}

/** Lets whoever has the hidden tests in view run a suite's command as it is written, and read its report. */
export function suiteVariables(scratch: string): Record<string, string> {
  return { REPORT: `${scratch}/report`, LOCKSTEP_NODE_REPORTER: 'spec' };
}
