import { readRecipes } from '../build/recipes.ts';
import type { Check, DeriveOptions as Derivation } from '../derive/outcome.ts';
import { derivePort, type PortResult } from '../derive/port/port.ts';
import { readSource, type Source } from '../derive/source.ts';
import { deriveSpec, type SpecResult } from '../derive/spec/spec.ts';
import { InputError } from '../instance/errors.ts';
import { mapLimited } from '../jobs/batch.ts';
import { hostOf } from '../mine/github/host.ts';
import { Allowance } from '../model/allowance.ts';
import { type Purse, payingClient, termsFor } from '../model/paying.ts';
import { readText } from '../store/input.ts';
import { cacheOf, localExecutorFor } from './execution.ts';
import type { DeriveOptions, PortOptions, SpecOptions } from './options.ts';

type Shared = Omit<DeriveOptions<never>, 'onResult'>;

const CHECKS: readonly Check[] = ['size', 'tests', 'copies'];

export async function spec(repos: readonly string[], options: SpecOptions): Promise<SpecResult[]> {
  const { model, rounds, document: file } = options;
  const host = hostOf(options.host);
  if (rounds && !model) throw new InputError('--rounds goes with --model');
  if (file && model) throw new InputError('--document does not go with --model');
  if (file && repos.length > 1) throw new InputError('--document is for one repository');
  const document = file === undefined ? undefined : await readText(file);
  if (document?.trim() === '') throw new InputError(`${file} is empty`);
  const purse = purseOf(options, model !== undefined);
  const price = model ? await termsFor(model, purse) : undefined;
  const how = { ...(await derivationOf(options)), price, allowance: purse.allowance };
  const [sources, siblings] = [await readAll(repos, how), await readAll(options.with ?? [], how)];
  const twin = sources.find(({ name }, at) => sources.findIndex((other) => other.name === name) !== at);
  if (twin) throw new InputError(`two of the repositories are named ${twin.name}. Give each its own --out.`);
  return mapLimited(sources, how.executor.concurrency, async (source) => {
    const result = await deriveSpec(source, { ...how, siblings, host, document, model, rounds });
    options.onResult?.(result);
    return result;
  });
}

export async function port(repo: string, options: PortOptions): Promise<PortResult[]> {
  const { to, drivers, samples, runs, judge, model: name } = options;
  if (samples && !name) throw new InputError('--samples goes with --model');
  if (drivers && name) throw new InputError('--drivers does not go with --model');
  const purse = purseOf(options, name !== undefined || judge !== undefined);
  const model = name === undefined ? undefined : await payingClient(name, purse);
  const judges = judge && (await Promise.all(judge.map((each) => payingClient(each, purse))));
  const how = await derivationOf(options);
  const source = await readSource(repo, { ...how, signal: how.executor.signal });
  const results = await derivePort(source, { ...how, to, drivers, model, samples, judges, runs });
  for (const result of results) options.onResult?.(result);
  return results;
}

function purseOf({ maxCost, prices }: Shared, hasModel: boolean): Purse {
  if (!hasModel && (maxCost !== undefined || prices)) throw new InputError('--max-cost and --prices go with --model');
  return { allowance: maxCost === undefined ? undefined : new Allowance(maxCost), prices };
}

async function derivationOf(options: Shared): Promise<Derivation> {
  const { out, image, repeat, waive, onProgress: onStep } = options;
  const unknown = waive?.find((name) => !CHECKS.includes(name));
  if (unknown !== undefined) throw new InputError(`--waive ${unknown}: the checks are ${CHECKS.join(', ')}`);
  const recipes = options.recipes === undefined ? undefined : await readRecipes(options.recipes);
  const executor = localExecutorFor(options);
  return { out, image, repeat, recipes, waive, executor, cacheDir: cacheOf(options), onStep };
}

function readAll(repos: readonly string[], { cacheDir, executor }: Derivation): Promise<Source[]> {
  return mapLimited(repos, 1, (repo) => readSource(repo, { cacheDir, signal: executor.signal }));
}
