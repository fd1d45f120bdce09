import { connect } from '../../sandbox/docker/engine.ts';
import { removeImages, removeLeftovers } from '../../sandbox/docker/leftovers.ts';
import { defaultCacheDir, emptyCache, removeAbandonedScratch } from '../../store/cache.ts';
import type { CleanFlags } from '../commands/clean.ts';
import { note, print, printJson } from '../terminal.ts';

export async function clean(flags: CleanFlags): Promise<void> {
  const cacheDir = defaultCacheDir();
  const docker = await connect().catch((error: unknown) => {
    if (flags.images) throw error;
    note('No Docker engine answers, so only the cache folder was cleaned.');
  });
  const removed = {
    ...(docker ? await removeLeftovers(docker) : { containers: 0, networks: 0, volumes: 0 }),
    images: docker && flags.images ? await removeImages(docker) : 0,
    folders: (await removeAbandonedScratch(cacheDir)) + (flags.cache ? await emptyCache(cacheDir) : 0),
  };
  const parts = Object.entries(removed).flatMap(([kind, count]) => (count > 0 ? [`${kind}: ${count}`] : []));
  if (flags.json) printJson({ removed });
  else print(parts.length > 0 ? `Removed ${parts.join(', ')}.` : 'There was nothing to remove.');
}
