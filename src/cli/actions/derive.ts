import * as job from '../../api/derive.ts';
import type { PortResult } from '../../derive/port/port.ts';
import type { SpecResult } from '../../derive/spec/spec.ts';
import { EXIT } from '../../instance/errors.ts';
import type { DeriveFlags, PortFlags, SpecFlags } from '../commands/derive.ts';
import { optionsOf } from '../execution.ts';
import { note, print, printJson } from '../terminal.ts';

type Result = SpecResult | PortResult;

export async function spec(repos: string[], flags: SpecFlags): Promise<void> {
  finish(await job.spec(repos, { ...(await optionsOf(flags)), onResult: (result) => show(result, flags) }), flags);
}

export async function port(repo: string, flags: PortFlags): Promise<void> {
  finish(await job.port(repo, { ...(await optionsOf(flags)), onResult: (result) => show(result, flags) }), flags);
}

function show(result: Result, { json }: DeriveFlags): void {
  (json ? note : print)(`${result.id}: ${linesOf(result).join('\n').replaceAll('\n', '\n  ')}`);
}

function linesOf(result: Result): string[] {
  if (result.status !== 'derived') return [`${result.status}: ${result.reason}`];
  const details =
    'findings' in result
      ? result.findings.map(({ message }) => `the document: ${message}`)
      : result.dropped.map(({ name, reason }) => `dropped ${name}: ${reason}`);
  return [`${result.difficulty}, ${result.tests} tests, in ${result.dir}`, ...result.notes, ...details];
}

function finish(results: readonly Result[], { json }: DeriveFlags): void {
  if (json) printJson({ instances: results });
  const has = (wanted: Result['status']): boolean => results.some((result) => result.status === wanted);
  process.exitCode = has('error') ? EXIT.infrastructure : has('unsuitable') ? EXIT.rejected : EXIT.done;
}
