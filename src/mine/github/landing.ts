import { z } from 'zod';
import { groupBy } from '../../common/collections.ts';
import { git, hasCommit } from '../../git/git.ts';
import { issueKey } from '../references.ts';
import { askInBatches } from './batch.ts';
import type { GitHubClient } from './client.ts';
import {
  COMMIT,
  commitSchema,
  type Draft,
  draftsSchema,
  draftsSelection,
  list,
  type Pull,
  type RemoteCommit,
} from './items.ts';
import type { Repository } from './repositories.ts';

/** GitHub rebases no pull request of more commits. */
const MAX_REBASED = 100;

const historySchema = z.object({
  pullRequest: z
    .object({ commits: draftsSchema, mergeCommit: z.object({ history: list(commitSchema) }).nullish() })
    .nullish(),
});

export interface Merged {
  repository: Repository;
  pull: Pull;
}

function subjectOf({ message }: Draft): string {
  return message.split('\n', 1)[0]?.trim() ?? '';
}

/** One parent means a squash or a rebase, and GitHub does not say which. A rebase keeps the commits' messages. */
function mayBeRebased({ mergeCommit, commits }: Pull): boolean {
  if (mergeCommit?.parents.nodes.length !== 1 || commits.nodes.length < 2) return false;
  return commits.nodes.some(({ commit }) => subjectOf(commit) === subjectOf(mergeCommit));
}

/** The commit before those that are copies of the pull request's own, going back from `head`. */
export function baseOfRebase(
  head: string,
  history: readonly RemoteCommit[],
  drafts: readonly Draft[],
): string | undefined {
  const byId = new Map(history.map((commit) => [commit.oid, commit]));
  const line: RemoteCommit[] = [];
  for (let at = byId.get(head); at?.parents.nodes.length === 1; at = byId.get(at.parents.nodes[0]?.oid ?? ''))
    line.push(at);
  const newestFirst = drafts.toReversed();
  const isWhole = newestFirst.every((draft, index) => line[index] && subjectOf(line[index]) === subjectOf(draft));
  // A rebase leaves out merges and commits that have become empty. Then the dates must agree as well.
  const firstStranger = line.findIndex((commit) => {
    const index = newestFirst.findIndex(
      (draft) =>
        subjectOf(draft) === subjectOf(commit) && Date.parse(draft.authoredDate) === Date.parse(commit.authoredDate),
    );
    return newestFirst.splice(0, index + 1).length === 0;
  });
  const count = isWhole ? drafts.length : firstStranger < 0 ? line.length : firstStranger;
  return line[Math.max(count, 1) - 1]?.parents.nodes[0]?.oid;
}

/** Finds the true base of each pull request that may have been rebased. Then `rangeOf` knows them all. */
export async function settleBases(client: GitHubClient, merged: readonly Merged[]): Promise<void> {
  const open = merged.filter(
    ({ repository, pull }) => mayBeRebased(pull) && !repository.journal.bases.has(pull.mergeCommit?.oid ?? ''),
  );
  await askInBatches(client, open, {
    size: 40,
    schema: historySchema,
    keyOf: ({ repository, pull }) => issueKey(repository.name, pull.number),
    select({ repository, pull }) {
      const count = Math.min(pull.commits.totalCount ?? MAX_REBASED, MAX_REBASED);
      const history = `mergeCommit { history(first: ${count}) { nodes { ${COMMIT} } } }`;
      return [repository.name, `pullRequest(number: ${pull.number}) { ${draftsSelection(count)} ${history} }`];
    },
    async take(answers) {
      for (const [{ journal }, own] of groupBy(answers, ([{ repository }]) => repository)) {
        const bases = own.flatMap(([{ pull }, answer]) => {
          const head = pull.mergeCommit?.oid ?? '';
          const { commits, mergeCommit } = answer?.pullRequest ?? {};
          const base = baseOfRebase(
            head,
            mergeCommit?.history.nodes ?? [],
            commits?.nodes.map(({ commit }) => commit) ?? [],
          );
          return base ? [[head, base]] : [];
        });
        await journal.record({ bases: Object.fromEntries(bases) });
      }
    },
  });
}

/** The change as it landed. A pull request's own `baseRefOid` is neither its fork point nor the commit before it. */
export function rangeOf({ repository, pull }: Merged): { base: string; head: string } | undefined {
  const head = pull.mergeCommit?.oid;
  const base = mayBeRebased(pull) ? repository.journal.bases.get(head ?? '') : pull.mergeCommit?.parents.nodes[0]?.oid;
  return head && base ? { base, head } : undefined;
}

/** Whether a clone shows that the range is not the pull request: it changes other files too, or few of them. */
export async function isContradicted(gitDir: string, merged: Merged): Promise<boolean> {
  const range = rangeOf(merged);
  const listed = new Set(merged.pull.files.nodes.map(({ path }) => path));
  if (!range || merged.pull.files.pageInfo?.hasNextPage || listed.size === 0 || listed.size >= 3000) return false;
  if (!(await hasCommit(gitDir, range.base)) || !(await hasCommit(gitDir, range.head))) return false;
  // Deletions are left out, since GitHub lists a renamed file under its new name only.
  const changed = async (...filter: string[]): Promise<string[]> =>
    (await git(gitDir, ['diff-tree', '-r', '-z', '--name-only', ...filter, range.base, range.head]))
      .split('\0')
      .filter(Boolean);
  const covered = (await changed()).filter((path) => listed.has(path)).length;
  const hasOthers = (await changed('--diff-filter=d')).some((path) => !listed.has(path));
  // A file that was moved on the branch meanwhile is both missing and extra.
  return (hasOthers && covered === listed.size) || covered * 2 < listed.size;
}
