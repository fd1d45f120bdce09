import { readRecipes } from '../../build/recipes.ts';
import { type ImportOptions, type ImportResult, importRow, readImportable } from '../../exchange/import.ts';
import { openClones } from '../../git/clones.ts';
import { EXIT } from '../../instance/errors.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { makeOutFolder } from '../../store/files.ts';
import { withIds } from '../../store/instances.ts';
import type { ImportFlags } from '../commands/import.ts';
import { stopGracefully } from '../interrupt.ts';
import { note, print, printJson, status } from '../terminal.ts';

export async function importFiles(files: string[], flags: ImportFlags): Promise<void> {
  const rows = withIds(await readImportable(files), flags.id);
  const signal = stopGracefully();
  const options: ImportOptions = {
    ...flags,
    clones: await openClones(flags.clone ?? []),
    recipes: flags.recipes === undefined ? {} : await readRecipes(flags.recipes),
    cacheDir: defaultCacheDir(),
    signal,
  };
  await makeOutFolder(flags.out);

  const results: ImportResult[] = [];
  for (const row of rows) {
    signal.throwIfAborted();
    status(`${results.length}/${rows.length} done; ${row.id}`);
    const result = await importRow(row, options).finally(() => status(''));
    for (const text of result.status === 'failed' ? [`not imported: ${result.reason}`] : result.notes)
      note(`${row.id}: ${text}`);
    results.push(result);
  }
  const count = (wanted: ImportResult['status']): number => results.filter((result) => result.status === wanted).length;
  if (flags.json) printJson({ instances: results });
  else
    print(
      `${count('imported')} imported into ${flags.out}, ${count('unchanged')} there already, ${count('failed')} failed.`,
    );
  const codes = results.flatMap((result) => (result.status === 'failed' ? result.exitCode : []));
  process.exitCode = codes.length > 0 ? Math.min(...codes) : EXIT.done;
}
