import { stripVTControlCharacters } from 'node:util';
import { distinct } from '../common/collections.ts';
import { type Evaluation, suiteOf } from '../instance/evaluation.ts';
import type { Instance } from '../instance/instance.ts';
import { allRuntimes } from './runtimes.ts';

/** Something that a failed build, a service, a suite or a failed test printed. */
export interface Output {
  origin: 'build' | 'dead-service' | 'service' | 'suite' | 'unreached' | 'test';
  /** Of the repository, service, suite or test. */
  name: string;
  /** Where it ran, relative to the workspace. */
  dir: string;
  text: string;
}

/** Beyond this many different messages, more of them tell nothing new. */
const MOST_TESTS = 200;

/** The repository whose code a service runs, as far as its command, folder or name tells. */
export function repoOfService(instance: Instance, name: string): string | undefined {
  const {
    workingDir = '',
    entrypoint = [],
    command = [],
    build,
    mounts = [],
  } = instance.services.find((one) => one.name === name) ?? {};
  const origins = [...(build?.parts.map(({ origin }) => origin) ?? []), ...mounts];
  const used = new Set(origins.flatMap((origin) => (origin.kind === 'repo' ? origin.path.replace(/\/.*/, '') : [])));
  const words = [...entrypoint, ...command, workingDir, name].join(' ').split(/[\s/:='";]+/);
  const home = /^\/workspace\/([^/]+)/.exec(workingDir)?.[1] ?? '';
  return [home, ...(used.size === 1 ? used : []), ...words].find((word) =>
    Object.hasOwn(instance.manifest.repos, word),
  );
}

/** A service that a request brought down did start. Without a health check, only its stack can show that. */
function diedServing({ problem = '', log }: Evaluation['services'][number]): boolean {
  return problem.includes('after it was healthy') || allRuntimes().some((runtime) => runtime.diedServing?.(log));
}

/** Also undoes the quoting of a stack trace that was written as one JSON or YAML string. */
function plain(text: string): string {
  const bare = stripVTControlCharacters(text).replaceAll('\r', '');
  return /\\n {2,}\w+ /.test(bare) ? bare.replaceAll('\\n', '\n').replaceAll('\\"', '"') : bare;
}

export function outputsOf(instance: Instance, { builds, services, suites, tests }: Evaluation): Output[] {
  const output = (origin: Output['origin'], name: string, dir: string | undefined, text: string): Output => ({
    origin,
    name,
    dir: dir ?? '.',
    text: plain(text),
  });
  const dirOf = (id: string): string | undefined =>
    instance.manifest.suites.find(({ name }) => name === suiteOf(id))?.dir;
  const failed = distinct(
    Object.entries(tests).filter(([, { status }]) => status === 'failed'),
    ([id, { message, unreached }]) => `${dirOf(id)} ${unreached} ${message}`,
  ).slice(0, MOST_TESTS);
  const troubled = suites.filter(
    ({ name, exitCode, problem }) => exitCode !== 0 || problem || failed.some(([id]) => id.startsWith(`${name}::`)),
  );
  return [
    ...builds.filter(({ ok }) => !ok).map(({ repo, log }) => output('build', repo, repo, log)),
    ...services.map((one) =>
      output(
        one.ok || diedServing(one) ? 'service' : 'dead-service',
        one.name,
        repoOfService(instance, one.name),
        one.log,
      ),
    ),
    ...failed.map(([id, { message = '', unreached }]) =>
      output(unreached ? 'unreached' : 'test', id, dirOf(id), message),
    ),
    ...troubled.map(({ name, log, problem = '' }) => output('suite', name, dirOf(name), `${log}\n${problem}`)),
  ];
}
