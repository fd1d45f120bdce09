import { readRecipes } from '../build/recipes.ts';
import { type ImportOptions, type ImportResult, importRow, readImportable } from '../exchange/import.ts';
import { openClones } from '../git/clones.ts';
import { defaultCacheDir } from '../store/cache.ts';
import { makeOutFolder } from '../store/files.ts';
import { withIds } from '../store/instances.ts';
import type { BaseOptions } from './options.ts';

interface Options extends Omit<ImportOptions, 'clones' | 'recipes' | 'cacheDir'>, Omit<BaseOptions, 'signal'> {
  id?: readonly string[];
  clones?: readonly string[];
  recipes?: string;
}

export async function importFiles(files: readonly string[], options: Options): Promise<ImportResult[]> {
  const rows = withIds(await readImportable(files), options.id);
  const how: ImportOptions = {
    ...options,
    clones: await openClones(options.clones ?? []),
    recipes: options.recipes === undefined ? {} : await readRecipes(options.recipes),
    cacheDir: options.cacheDir ?? defaultCacheDir(),
  };
  await makeOutFolder(options.out);

  const results: ImportResult[] = [];
  for (const row of rows) {
    options.signal?.throwIfAborted();
    options.onProgress?.(`${results.length}/${rows.length} done; ${row.id}`);
    const result = await importRow(row, how);
    for (const text of result.status === 'failed' ? [`not imported: ${result.reason}`] : result.notes)
      options.onNotice?.(`${row.id}: ${text}`);
    results.push(result);
  }
  return results;
}
