import { readRecipes } from '../../build/recipes.ts';
import type { Check, DeriveOptions } from '../../derive/outcome.ts';
import { derivePort, type PortResult } from '../../derive/port/port.ts';
import { readSource, type Source } from '../../derive/source.ts';
import { deriveSpec, type SpecResult } from '../../derive/spec/spec.ts';
import { EXIT, InputError } from '../../instance/errors.ts';
import { mapLimited } from '../../jobs/batch.ts';
import { hostOf } from '../../mine/github/host.ts';
import { Allowance } from '../../model/allowance.ts';
import { type Purse, payingClient, termsFor } from '../../model/paying.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { readText } from '../../store/input.ts';
import type { DeriveFlags, PortFlags, SpecFlags } from '../commands/derive.ts';
import { executorFor } from '../execution.ts';
import { note, print, printJson, status } from '../terminal.ts';

type Result = SpecResult | PortResult;

const CHECKS: readonly Check[] = ['size', 'tests', 'copies'];

export async function spec(repos: string[], flags: SpecFlags): Promise<void> {
  const { model, rounds } = flags;
  const host = hostOf(flags.host);
  if (rounds && !model) throw new InputError('--rounds goes with --model');
  if (flags.document && repos.length > 1) throw new InputError('--document is for one repository');
  const document = flags.document === undefined ? undefined : await readText(flags.document);
  if (document?.trim() === '') throw new InputError(`${flags.document} is empty`);
  const purse = purseOf(flags, model !== undefined);
  const price = model ? await termsFor(model, purse) : undefined;
  const options = { ...(await optionsOf(flags)), price, allowance: purse.allowance };
  const [sources, siblings] = [await readAll(repos, options), await readAll(flags.with ?? [], options)];
  const twin = sources.find(({ name }, at) => sources.findIndex((other) => other.name === name) !== at);
  if (twin) throw new InputError(`two of the repositories are named ${twin.name}. Give each its own --out.`);
  const results = await mapLimited(sources, options.executor.concurrency, async (source) =>
    show(await deriveSpec(source, { ...options, siblings, host, document, model, rounds }), flags),
  ).finally(() => status(''));
  finish(results, flags);
}

export async function port(repo: string, flags: PortFlags): Promise<void> {
  const { to, drivers, samples, runs } = flags;
  if (samples && !flags.model) throw new InputError('--samples goes with --model');
  const purse = purseOf(flags, flags.model !== undefined || flags.judge !== undefined);
  const model = flags.model === undefined ? undefined : await payingClient(flags.model, purse);
  const judges = flags.judge && (await Promise.all(flags.judge.map((judge) => payingClient(judge, purse))));
  const options = await optionsOf(flags);
  const source = await readSource(repo, { ...options, signal: options.executor.signal });
  const results = await derivePort(source, { ...options, to, drivers, model, samples, judges, runs }).finally(() =>
    status(''),
  );
  for (const result of results) show(result, flags);
  finish(results, flags);
}

function purseOf({ maxCost, prices }: DeriveFlags, hasModel: boolean): Purse {
  if (!hasModel && (maxCost !== undefined || prices)) throw new InputError('--max-cost and --prices go with --model');
  return { allowance: maxCost === undefined ? undefined : new Allowance(maxCost), prices };
}

function checkNamed(name: string): Check {
  const check = CHECKS.find((each) => each === name);
  if (!check) throw new InputError(`--waive ${name}: the checks are ${CHECKS.join(', ')}`);
  return check;
}

async function optionsOf(flags: DeriveFlags): Promise<DeriveOptions> {
  const { out, image, repeat } = flags;
  const recipes = flags.recipes === undefined ? undefined : await readRecipes(flags.recipes);
  return {
    out,
    image,
    repeat,
    recipes,
    waive: flags.waive?.map(checkNamed),
    executor: await executorFor(flags),
    cacheDir: defaultCacheDir(),
    onStep: status,
  };
}

function readAll(repos: readonly string[], { cacheDir, executor }: DeriveOptions): Promise<Source[]> {
  return mapLimited(repos, 1, (repo) => readSource(repo, { cacheDir, signal: executor.signal }));
}

function show<T extends Result>(result: T, { json }: DeriveFlags): T {
  (json ? note : print)(`${result.id}: ${linesOf(result).join('\n').replaceAll('\n', '\n  ')}`);
  return result;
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
