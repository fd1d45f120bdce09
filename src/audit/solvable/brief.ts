import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Question } from '../../attempt/job.ts';
import { fairLimit, shorten } from '../../common/text.ts';
import { type Evaluation, statusOf } from '../../instance/evaluation.ts';
import type { Patches } from '../../instance/instance.ts';
import { tagged } from '../../model/quoting.ts';
import { packagePath } from '../../store/package.ts';

/** In characters, for what is shown in the brief. All of it is in files too. */
const ROOM = { patches: 25_000, failures: 15_000, sources: 25_000, logs: 5000 };
const LEAST_PER_TEXT = 300;

export interface Failure {
  task: string;
  patches: Patches;
  evaluation: Evaluation;
  failing: readonly string[];
  /** The hidden tests' files, by their paths from $WORKSPACE. */
  hiddenTests: ReadonlyMap<string, string>;
}

/** A file of the material: its path there, and its text. */
type Exhibit = [string, string];

function shown(tag: string, exhibits: readonly Exhibit[], room: number): string[] {
  const first = exhibits.slice(0, Math.floor(room / LEAST_PER_TEXT));
  const limit = fairLimit(
    first.map(([, text]) => text.length),
    room,
  );
  const more = exhibits.length - first.length;
  return [
    ...first.map(([file, text]) => tagged(tag, shorten(text, limit), { file })),
    ...(more > 0 ? [`${more} more are only in $LOCKSTEP_MATERIAL.`] : []),
  ];
}

function failuresOf({ evaluation, failing }: Failure): Exhibit[] {
  return failing.map((id, index) => [
    `failures/${index + 1}.txt`,
    `Test ${index + 1}: ${id}\n${statusOf(evaluation, id)}\n${evaluation.tests[id]?.message ?? ''}`,
  ]);
}

/** A test that never ran has no message, so the cause is in what went wrong before it. */
function logsOf({ evaluation, failing }: Failure): Exhibit[] {
  const { builds, services, suites, tests } = evaluation;
  const silent = failing.filter((id) => !tests[id]?.message || tests[id].unreached);
  return [
    ...builds.flatMap(({ repo, ok, log }): Exhibit[] => (ok ? [] : [[`logs/build-${repo}.txt`, log]])),
    ...services.flatMap(({ name, ok, log }): Exhibit[] => (ok ? [] : [[`logs/service-${name}.txt`, log]])),
    ...suites
      .filter(({ name }) => silent.some((id) => id.startsWith(`${name}::`)))
      .map(({ name, problem = '', log }): Exhibit => [`logs/suite-${name}.txt`, `${problem}\n${log}`]),
  ].filter(([, text]) => text.trim() !== '');
}

/** Runners name tests in many ways, so this only chooses which files are worth the room in the brief. */
function seemsToHold([file, text]: Exhibit, failing: readonly string[]): boolean {
  const stem = path.posix.parse(file).name;
  return failing.some((id) => {
    const name = id
      .split(/::| > /)
      .at(-1)
      ?.replace(/[[/].*/s, '');
    return id.includes(stem) || Boolean(name && text.includes(name));
  });
}

/** The reference is left out: it would make one right solution look like the only one. */
export async function briefFor(failure: Failure): Promise<Question> {
  const { task, failing } = failure;
  const patches = Object.entries(failure.patches).map(
    ([repo, patch]): Exhibit => [`patches/${repo}.patch`, `${patch}`],
  );
  const sources = [...failure.hiddenTests].map(([file, text]): Exhibit => [`tests/${file}`, text]);
  const likely = sources.filter((source) => seemsToHold(source, failing));
  const [failures, logs] = [failuresOf(failure), logsOf(failure)];
  const parts = [
    (await readFile(packagePath('assets/agents/review.md'), 'utf8')).trim(),
    tagged('task', task),
    ...shown('patch', patches, ROOM.patches),
    `The failing tests are numbered from 1 to ${failing.length}.`,
    ...shown('failure', failures, ROOM.failures),
    ...shown('log', logs, ROOM.logs),
    ...shown('test-source', likely.length > 0 ? likely : sources, ROOM.sources),
  ];
  const files = Object.fromEntries([['task.md', task], ...patches, ...failures, ...logs, ...sources]);
  return { brief: parts.join('\n\n'), files: { ...files, ...withPaths(failure.patches) } };
}

/** As bytes, so that they still apply. */
function withPaths(patches: Patches): Patches {
  return Object.fromEntries(Object.entries(patches).map(([repo, patch]) => [`patches/${repo}.patch`, patch]));
}
