import path from 'node:path';
import { z } from 'zod';
import { keyOf, readIfPresent, writeJson } from '../../store/files.ts';
import { parseCached } from './cache.ts';

const threadSchema = z.object({
  /** `owner/repo#12`. */
  name: z.string(),
  title: z.string(),
  body: z.string(),
  createdAt: z.string(),
  /** What people wrote before the merge. */
  comments: z.array(z.string()),
});

/** What was said about one pull request. It stays in the cache, since a candidate holds facts only. */
export const discussionSchema = z.object({
  format: z.literal(1),
  pull: threadSchema,
  issues: z.array(threadSchema),
  reviews: z.array(z.string()),
  labels: z.array(z.string()),
  /** Logins, so that they can be taken out of the text. */
  people: z.array(z.string()),
});

export type Discussion = z.output<typeof discussionSchema>;
export type Thread = z.output<typeof threadSchema>;

function fileOf(cacheDir: string, repo: string, head: string): string {
  return path.join(cacheDir, 'github', 'discussions', `${keyOf(repo.toLowerCase(), head)}.json`);
}

/** `head` is the commit that the pull request landed as. */
export function saveDiscussion(cacheDir: string, repo: string, head: string, discussion: Discussion): Promise<void> {
  return writeJson(fileOf(cacheDir, repo, head), discussion);
}

export async function loadDiscussion(cacheDir: string, repo: string, head: string): Promise<Discussion | undefined> {
  return parseCached((await readIfPresent(fileOf(cacheDir, repo, head)))?.toString(), discussionSchema);
}
