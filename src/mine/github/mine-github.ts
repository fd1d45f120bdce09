import { groupBy } from '../../common/collections.ts';
import { type Clone, cloneOf } from '../../git/clones.ts';
import { InputError } from '../../instance/errors.ts';
import { type Change, DAY, isWithinPeriod, type Link } from '../change.ts';
import { CitationIndex } from '../citations.ts';
import { REASONS, reasonToDrop } from '../screen.ts';
import { type Findings, MAX_SPAN_CHANGES, type MiningContext, widen } from '../source.ts';
import { type Node, Web } from './follow.ts';
import { harvest, VanishedError } from './harvest.ts';
import { tokenCaveat } from './host.ts';
import { isContradicted, type Merged, rangeOf, settleBases } from './landing.ts';
import { BRANCH_REACH, type DependsOn, linksAmong } from './links.ts';
import type { Repository } from './repositories.ts';
import type { GitHubSession } from './session.ts';

const MAX_SPAN_SECONDS = 60 * DAY;

export interface GitHubScope {
  repos: readonly string[];
  orgs: readonly string[];
  depth: number;
  /** Where there are clones too, they say who depends on whom, and each range is checked against them. */
  clones: readonly Clone[];
  dependsOn: DependsOn;
}

export async function mineGitHub(
  session: GitHubSession,
  scope: GitHubScope,
  context: MiningContext,
): Promise<Findings> {
  const { funnel, period } = context;
  const caveat = tokenCaveat(session.client.host);
  if (caveat) context.warn(caveat);
  const named = await namedRepositories(session, scope, context);
  const reach = widen(period, BRANCH_REACH);
  const web = new Web(session, named, scope.depth);
  const first: Node[] = [];
  for (const repository of named) {
    const merged = await mergedIn(session, repository, reach.since, context);
    for (const each of merged) {
      const landedAt = Date.parse(each.pull.mergedAt ?? '') / 1000;
      // A later pull request may revert one of the period.
      const node = landedAt >= reach.since && web.add(each, 0);
      if (node && landedAt <= reach.until) first.push(node);
    }
  }
  await web.follow(first, (size) => context.progress(`Following the links of ${size} pull requests`));

  const nodes = [...web.nodes.values()].sort(
    (a, b) => a.change.landedAt - b.change.landedAt || a.change.repo.localeCompare(b.change.repo),
  );
  const nodeOf = new Map(nodes.map((node) => [node.change, node]));
  const nameless = nodes.filter(({ change }) => change.authors.length === 0).length;
  if (nameless > 0)
    context.warn(`The author of ${nameless} of the pull requests has been deleted, and is no evidence.`);
  const usable = funnel.sift(
    'merged pull requests',
    [...nodeOf.keys()],
    (change) => reasonToDrop(change) ?? (change.head ? undefined : REASONS.gone),
  );
  const commitsOf = (change: Change): string[] => [
    change.head,
    ...(nodeOf.get(change)?.pull.commits.nodes.map(({ commit }) => commit.oid) ?? []),
  ];
  const citations = new CitationIndex(usable, commitsOf, web.hubs);
  funnel.sift('issues and pull requests referred to', citations.targets(), (target) =>
    citations.isHub(target) ? 'a hub' : undefined,
  );
  const links = linksAmong(usable, citations, scope.dependsOn);

  const linked = new Set(links.flatMap(({ upstream, downstream }) => [upstream, downstream]));
  const paired = funnel.sift('pull requests to pair', usable, (change) =>
    linked.has(change) ? undefined : 'no link to another repository',
  );
  context.progress(`Verifying ${paired.length} pull requests`);
  const verified = await verifyRanges(
    session,
    paired.flatMap((change) => nodeOf.get(change) ?? []),
    scope.clones,
    context,
  );
  const sound = links.filter(({ upstream, downstream }) => verified.has(upstream) && verified.has(downstream));
  await session.saveDiscussions(withinPeriod(sound, context).flatMap((change) => nodeOf.get(change) ?? []));
  const unreadable = [...session.client.unreadable];
  if (unreadable.length > 0)
    funnel.sift('issues and pull requests passed over', unreadable, () => 'GitHub could not give it');
  return { links: sound, canSpan: spanRule(nodes) };
}

/** The changes of the links that end in the period, and of all that those lead up to. */
function withinPeriod(links: readonly Link[], { period }: MiningContext): Change[] {
  const byDownstream = groupBy(links, ({ downstream }) => downstream);
  const changes = new Set([...byDownstream.keys()].filter((change) => isWithinPeriod(change, period)));
  for (const change of changes) for (const { upstream } of byDownstream.get(change) ?? []) changes.add(upstream);
  return [...changes];
}

async function namedRepositories(
  session: GitHubSession,
  scope: GitHubScope,
  context: MiningContext,
): Promise<Repository[]> {
  const names = [...scope.repos];
  for (const org of scope.orgs) {
    context.progress(`Listing the repositories of ${org}`);
    const owned = await session.repositories.ownedBy(org);
    if (!owned) throw new InputError(`${session.client.host.name} has no organisation or user named ${org}`);
    names.push(...owned);
  }
  const repositories = await session.repositories.resolve(names);
  if (repositories.length === 0)
    throw new InputError(`${session.client.host.name} shows none of the repositories to this token`);
  return repositories;
}

async function mergedIn(
  session: GitHubSession,
  repository: Repository,
  since: number,
  context: MiningContext,
): Promise<Merged[]> {
  const { name, journal, total } = repository;
  try {
    await harvest(session.client, repository, since, () =>
      context.progress(`Reading ${name}: ${journal.items.size} of ${total} pull requests`),
    );
  } catch (error) {
    if (!(error instanceof VanishedError)) throw error;
    context.warn(`${name} could no longer be read, and the rest of it is passed over.`);
  }
  return [...journal.items.values()].flatMap((pull) =>
    pull.__typename === 'PullRequest' && pull.mergedAt ? [{ repository, pull }] : [],
  );
}

/** Gives each change its true base, and drops those that have none. */
async function verifyRanges(
  session: GitHubSession,
  nodes: Node[],
  clones: readonly Clone[],
  { funnel }: MiningContext,
): Promise<Set<Change>> {
  await settleBases(session.client, nodes);
  const faults = new Map<Node, string>();
  for (const node of nodes) {
    const range = rangeOf(node);
    const clone = cloneOf(clones, node.repository.name);
    if (!range) faults.set(node, REASONS.gone);
    else if (clone && (await isContradicted(clone.gitDir, node)))
      faults.set(node, 'the clone shows other files in its range');
    else node.change.base = range.base;
  }
  return new Set(funnel.sift('linked pull requests', nodes, (node) => faults.get(node)).map(({ change }) => change));
}

/** On one branch, the order of merging is the order of the commits. */
function spanRule(oldestFirst: readonly Node[]): Findings['canSpan'] {
  const places = new Map<Change, { branch: string; index: number }>();
  for (const [branch, nodes] of groupBy(oldestFirst, ({ change, pull }) => `${change.repo} ${pull.baseRefName}`)) {
    for (const [index, { change }] of nodes.entries()) places.set(change, { branch, index });
  }
  return (earlier, later) => {
    const [from, to] = [places.get(earlier), places.get(later)];
    if (!from || from.branch !== to?.branch || later.landedAt - earlier.landedAt > MAX_SPAN_SECONDS) return false;
    const isAfter = later.landedAt > earlier.landedAt || later.base === earlier.head;
    return isAfter && to.index - from.index < MAX_SPAN_CHANGES;
  };
}
