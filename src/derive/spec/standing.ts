import { z } from 'zod';
import { repoOfUrl } from '../../git/clones.ts';
import { LockstepError } from '../../instance/errors.ts';
import { GitHubClient } from '../../mine/github/client.ts';
import type { GitHubHost } from '../../mine/github/host.ts';
import type { Source } from '../source.ts';

const STALE_YEARS = 3;
const YEAR_MS = 365.25 * 24 * 3600 * 1000;
const FEWEST_STARS = 10;

const STARS = 'query ($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { stargazerCount } }';
const starsSchema = z.object({ repository: z.object({ stargazerCount: z.number() }).nullable() });

/** Age and stars bear on whether a library is worth a task, not on whether the task is sound. So they only give notes. */
export async function standingOf(
  source: Source,
  host: GitHubHost | undefined,
  signal: AbortSignal,
): Promise<{ stars: number | null; notes: string[] }> {
  const years = Math.floor((Date.now() - source.date.getTime()) / YEAR_MS);
  const notes = years >= STALE_YEARS ? [`this commit is ${years} years old, so models may know it by heart`] : [];
  const stars = await starsOf(source, host, signal).catch((error: unknown) => {
    if (!(error instanceof LockstepError)) throw error;
    notes.push(`its stars are unknown: ${error.message}`);
    return null;
  });
  if (stars !== null && stars < FEWEST_STARS) notes.push(`it has ${stars} stars, fewer than ${FEWEST_STARS}`);
  return { stars, notes };
}

async function starsOf(
  { remote = '' }: Source,
  host: GitHubHost | undefined,
  signal: AbortSignal,
): Promise<number | null> {
  const [owner, name] = repoOfUrl(remote)?.split('/') ?? [];
  if (!host?.token || !name || !(host.isLoopback || remote.split(/[/:@]/).includes(host.name))) return null;
  const client = new GitHubClient(host, { signal, warn() {} });
  return (await client.query(STARS, { owner, name }, starsSchema)).repository?.stargazerCount ?? null;
}
