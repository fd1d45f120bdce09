import type { Commit, CommitGraph } from './commits.ts';

const MAX_TOPIC_COMMITS = 250;
const MAX_UNNAMED_TOPIC_COMMITS = 30;
const PULL_MERGE =
  /^(?:Merge pull request|Auto merge of|Rollup merge of|Merge(?: PR)?) #(\d+)(?: (?:from|-) [^/:\s]+[/:]([^\s,]+))?/;
const SQUASH = /\(#(\d+)\)$/;
const BRANCH_MERGE = /^Merge (?:remote-tracking )?branch '([^']+)'/;
const LONG_LIVED = /(^|\/)(main|master|trunk|dev|develop|next|stable|(release[/-]?|v)?\d+(\.(\d+|x))*(-\w+)?)$/;

/** The commits that reached a branch in one go. */
export interface Landing {
  /** Undefined for the first commit of a history. */
  base: Commit | undefined;
  head: Commit;
  /** What `base..head` holds, the head first. */
  commits: Commit[];
  /** The pull request's own commits, which a squash or a rebase left behind. */
  drafts: Commit[];
  pr: number | null;
  branch: string | undefined;
}

/**
 * Cuts a history into changes, parents first. A merged topic is one change, and so is a rebased pull request.
 * A merge of one long-lived branch into another is none: the changes are those that landed on that branch.
 */
export function landingsOf(graph: CommitGraph): Landing[] {
  const pullOfHead = new Map([...graph.pullHeads].map(([number, head]) => [head, number]));
  const claimed = new Set<Commit>();
  const landings: Landing[] = [];
  for (const tip of graph.tips) {
    const pending = lineFrom(tip, claimed);
    // A second root begins the history of another repository, merged into this one.
    const isImported = (line: Commit[]): boolean => landings.length > 0 && line.at(-1)?.parents.length === 0;
    if (isImported(pending)) claimAll(tip, claimed);
    for (let head = pending.pop(); head; head = pending.pop()) {
      if (claimed.has(head)) continue;
      const [base, merged] = head.parents;
      const topic = merged ? unclaimedFrom(merged, claimed, MAX_TOPIC_COMMITS + 1) : [];
      const named = nameOf(head, pullOfHead.get(merged ?? head));
      claimed.add(head);
      if (!merged || (head.parents.length === 2 && isTopic(topic, named))) {
        for (const commit of topic) claimed.add(commit);
        landings.push({ base, head, commits: [head, ...topic], drafts: [], ...named });
        continue;
      }
      for (const side of head.parents.slice(1)) {
        const line = lineFrom(side, claimed);
        if (isImported(line)) claimAll(side, claimed);
        else for (const commit of line) pending.push(commit);
      }
    }
  }
  return withPullRequests(landings, graph, claimed);
}

/** First parents, newest first, down to what is already claimed. */
function lineFrom(tip: Commit, claimed: ReadonlySet<Commit>): Commit[] {
  const line: Commit[] = [];
  for (let at: Commit | undefined = tip; at && !claimed.has(at); at = at.parents[0]) line.push(at);
  return line;
}

function unclaimedFrom(tip: Commit, claimed: ReadonlySet<Commit>, limit: number): Commit[] {
  const found = new Set(claimed.has(tip) ? [] : [tip]);
  for (const commit of found) {
    if (found.size >= limit) break;
    for (const parent of commit.parents) if (!claimed.has(parent)) found.add(parent);
  }
  return [...found];
}

function claimAll(tip: Commit, claimed: Set<Commit>): void {
  for (const commit of unclaimedFrom(tip, claimed, Number.POSITIVE_INFINITY)) claimed.add(commit);
}

function nameOf(head: Commit, pullOfRef: number | undefined): Pick<Landing, 'pr' | 'branch'> {
  const [, merged, branch] = PULL_MERGE.exec(head.subject) ?? [];
  const trailer = /^(?:PR-URL|Pull-Request): \S+\/pull\/(\d+)/im.exec(head.body)?.[1];
  const written = Number(merged ?? SQUASH.exec(head.subject)?.[1] ?? trailer);
  return { pr: written || pullOfRef || null, branch: branch ?? BRANCH_MERGE.exec(head.subject)?.[1] };
}

function isTopic(commits: Commit[], { pr, branch }: Pick<Landing, 'pr' | 'branch'>): boolean {
  if (commits.length === 0 || commits.some((commit) => commit.parents.length === 0)) return false;
  const landed = commits.map(({ subject }) => Number((PULL_MERGE.exec(subject) ?? SQUASH.exec(subject))?.[1]));
  const others = new Set(landed.filter((number) => number > 0 && number !== pr)).size;
  if (pr !== null) return commits.length <= MAX_TOPIC_COMMITS && others < 3;
  return commits.length <= MAX_UNNAMED_TOPIC_COMMITS && others === 0 && !LONG_LIVED.test(branch ?? 'main');
}

/** What a rebase keeps of a commit. */
function identityOf(commit: Commit): string {
  return `${commit.authoredAt} ${commit.authorEmail} ${commit.subject}`;
}

/** Adds what `refs/pull` knows, and joins the commits of each rebased pull request into one change. */
function withPullRequests(landings: Landing[], graph: CommitGraph, landed: ReadonlySet<Commit>): Landing[] {
  const drafts = new Map<number, Commit[]>();
  const pullOfDraft = new Map<string, number>();
  for (const [pr, head] of graph.pullHeads) {
    const commits = unclaimedFrom(head, landed, MAX_TOPIC_COMMITS);
    drafts.set(pr, commits);
    // Of stacked pull requests, a commit belongs to the shortest.
    for (const identity of commits.map(identityOf)) {
      const rival = drafts.get(pullOfDraft.get(identity) ?? 0);
      if (!rival || commits.length <= rival.length) pullOfDraft.set(identity, pr);
    }
  }
  const byHead = new Map<Commit | undefined, Landing>();
  for (const landing of landings) {
    const rebased = landing.commits.length === 1 ? pullOfDraft.get(identityOf(landing.head)) : undefined;
    const pr = landing.pr ?? rebased ?? null;
    const previous = byHead.get(landing.base);
    const whole = { ...landing, pr, drafts: drafts.get(pr ?? 0) ?? [] };
    if (rebased && previous?.base && previous.pr === rebased && pr === rebased) {
      byHead.delete(landing.base);
      Object.assign(whole, { base: previous.base, commits: [landing.head, ...previous.commits] });
    }
    byHead.set(landing.head, whole);
  }
  return [...byHead.values()].sort((a, b) => a.head.order - b.head.order);
}
