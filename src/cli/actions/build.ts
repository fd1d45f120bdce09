import { type BuildOptions, type BuildResult, buildCandidate } from '../../build/build.ts';
import { readCandidates } from '../../build/candidates.ts';
import { readRecipes } from '../../build/recipes.ts';
import { openClones } from '../../git/clones.ts';
import { EXIT } from '../../instance/errors.ts';
import { mapLimited } from '../../jobs/batch.ts';
import { checkedClient } from '../../model/client.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { makeOutFolder } from '../../store/files.ts';
import type { BuildFlags } from '../commands/build.ts';
import { executorFor } from '../execution.ts';
import { note, print, printJson, status } from '../terminal.ts';

export async function build(sources: string[], flags: BuildFlags): Promise<void> {
  const executor = await executorFor(flags);
  const options: BuildOptions = {
    out: flags.out,
    image: flags.image,
    tests: flags.tests,
    clones: await openClones(flags.clone ?? []),
    recipes: flags.recipes === undefined ? {} : await readRecipes(flags.recipes),
    model: flags.model === undefined ? undefined : await checkedClient(flags.model),
    executor: flags.setup ? executor : undefined,
    cacheDir: defaultCacheDir(),
    signal: executor.signal,
    host: flags.host,
    onWarning: note,
  };
  const candidates = await readCandidates(sources, options);
  await makeOutFolder(flags.out);

  let finished = 0;
  const results = await mapLimited(candidates, executor.concurrency, async (candidate) => {
    status(`${finished}/${candidates.length} done; ${candidate.id}`);
    const result = await buildCandidate(candidate, options);
    finished++;
    (flags.json || result.status === 'failed' ? note : print)(describe(result));
    return result;
  }).finally(() => status(''));

  const count = (wanted: BuildResult['status']): number => results.filter((result) => result.status === wanted).length;
  if (flags.json) printJson({ instances: results });
  else if (results.length > 1)
    print(`${count('built')} built, ${count('no-tests')} without tests, ${count('failed')} failed.`);
  const codes = results.flatMap((result) => (result.status === 'failed' ? [result.exitCode] : []));
  process.exitCode = [EXIT.badInput, EXIT.infrastructure].find((code) => codes.includes(code)) ?? EXIT.done;
}

function describe(result: BuildResult): string {
  const indented = (...lines: string[]): string => `${result.id}: ${lines.join('\n').replaceAll('\n', '\n  ')}`;
  if (result.status === 'built') return indented(`built in ${result.dir}`, ...result.notes);
  if (result.status === 'no-tests') return indented(`no tests: ${result.reason}`);
  return indented(
    `failed at the step "${result.step}": ${result.reason}`,
    ...(result.log ? [`Log: ${result.log}`] : []),
  );
}
