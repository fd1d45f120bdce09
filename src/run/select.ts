import { InfrastructureError, InputError } from '../instance/errors.ts';
import { changedRepos, type Instance } from '../instance/instance.ts';
import { CATEGORIES } from '../instance/manifest.ts';
import { mapLimited } from '../jobs/batch.ts';
import type { Executor } from '../jobs/executor.ts';
import { withIds } from '../store/instances.ts';

/** An instance must match one value of each list that is given. */
export interface Filters {
  /** Ids, or globs of them. */
  id?: readonly string[] | undefined;
  category?: readonly string[] | undefined;
  /** Of any changed repository. */
  language?: readonly string[] | undefined;
}

/** A mistyped filter is an error, since a score over fewer instances than were meant would look like any other. */
export async function selectInstances(
  all: readonly Instance[],
  filters: Filters,
  executor: Executor,
): Promise<Instance[]> {
  const { category: categories = [], language: languages = [] } = filters;
  const named = withIds(all, filters.id);
  const unknown = categories.find((given) => !CATEGORIES.some((category) => category === given));
  if (unknown) throw new InputError(`--category ${unknown}: the categories are ${CATEGORIES.join(', ')}`);

  let chosen = named.filter(({ manifest }) => categories.length === 0 || categories.includes(manifest.category ?? ''));
  if (languages.length > 0) {
    const spoken = await mapLimited(chosen, executor.concurrency, (instance) => languagesOf(instance, executor));
    const found = [...new Set(spoken.flat())].sort();
    const absent = languages.find((language) => !found.includes(language.toLowerCase()));
    if (absent)
      throw new InputError(`--language ${absent}: these instances are in ${found.join(', ') || 'no language'}`);
    chosen = chosen.filter((_, at) => languages.some((language) => spoken[at]?.includes(language.toLowerCase())));
  }
  if (chosen.length === 0) throw new InputError('no instance passes the filters');
  return chosen;
}

async function languagesOf(instance: Instance, executor: Executor): Promise<string[]> {
  const changed = changedRepos(instance);
  const declared = changed.flatMap((repo) => instance.manifest.repos[repo]?.language?.toLowerCase() ?? []);
  if (declared.length === changed.length) return declared;
  const { languages } = await executor.prepare(instance).catch((error: unknown) => {
    if (!(error instanceof InfrastructureError)) throw error;
    throw new InfrastructureError(`the languages of ${instance.id} could not be told: ${error.message}`);
  });
  return changed.flatMap((repo) => languages[repo] ?? []);
}
