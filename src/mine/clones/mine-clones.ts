import type { Clone } from '../../git/clones.ts';
import { git } from '../../git/git.ts';
import { type Change, DAY, isWithinPeriod, type Link } from '../change.ts';
import { logOdds } from '../score.ts';
import { REASONS, reasonToDrop } from '../screen.ts';
import { type ChangeLookup, type Findings, type MiningContext, widen } from '../source.ts';
import { commitsBetween, isAncestor } from './commits.ts';
import { type History, type LandedChange, readHistory } from './history.ts';
import { CloneLinker, NAME_REACH } from './links.ts';

const MAX_SPAN_CHANGES = 12;
const MAX_SPAN_COMMITS = 200;
const LINKS_PER_CHANGE = 12;
/** A release may be cut, and a change reverted, some time after the period. */
const HINDSIGHT = 180 * DAY;

export interface CloneFindings extends Findings {
  /** The change that a commit landed with. */
  changeAt: ChangeLookup;
  dependsOn(change: Change, repo: string): boolean;
}

export async function mineClones(clones: readonly Clone[], context: MiningContext): Promise<CloneFindings> {
  const { funnel, period, signal } = context;
  const histories = new Map<string, History>();
  for (const clone of clones) {
    context.progress(`Reading ${clone.repo} (${histories.size + 1} of ${clones.length})`);
    const history = await readHistory(clone, period.until + HINDSIGHT, signal);
    if (history.graph.commits.size === 0) context.warn(`${clone.repo} has no commits.`);
    else if (await isShallow(clone))
      context.warn(`${clone.repo} is a shallow clone: only the history that it has is mined.`);
    histories.set(clone.repo.toLowerCase(), history);
  }
  const changes = [...histories.values()].flatMap((history) => history.changes).filter(({ base }) => base !== '');
  const usable = changes.filter((change) => !reasonToDrop(change));
  const linker = new CloneLinker([...histories.values()], usable);

  const links: Link[] = [];
  for (const history of histories.values()) {
    context.progress(`Pairing the changes of ${history.clone.repo}`);
    const reach = { ...widen(period, NAME_REACH), until: period.until + HINDSIGHT };
    const own = usable.filter((change) => change.repo === history.clone.repo && isWithinPeriod(change, reach));
    const drafts = await linker.draftLeads(history, own, signal);
    for (const change of own) links.push(...strongest(linker.linksTo(history, change, drafts.get(change) ?? [])));
  }
  const linked = new Set(links.map((link) => link.downstream));
  const screened = funnel.sift('changes in clones', changes, (change) =>
    isWithinPeriod(change, period) ? reasonToDrop(change) : REASONS.period,
  );
  funnel.sift('changes to pair', screened, (change) =>
    linked.has(change) ? undefined : 'no upstream change in sight',
  );

  const changeAt = (repo: string, head: string): LandedChange | undefined => {
    const history = histories.get(repo.toLowerCase());
    const commit = history?.graph.commits.get(head);
    return commit && history?.changeOf.get(commit);
  };
  const canSpan = (earlier: Change, later: Change): boolean => {
    const [from, to] = [earlier, later].map(({ repo, head }) => changeAt(repo, head)?.landing);
    if (!from?.base || !to || !isAncestor(from.head, to.head)) return false;
    const commits = commitsBetween(from.base, to.head, MAX_SPAN_COMMITS);
    const spanned = new Set(commits.map(({ id }) => changeAt(later.repo, id)));
    return commits.length < MAX_SPAN_COMMITS && spanned.size <= MAX_SPAN_CHANGES;
  };
  return { links, canSpan, changeAt, dependsOn: linker.dependsOn.bind(linker) };
}

function strongest(links: Link[]): Link[] {
  return links
    .map((link) => ({ link, odds: logOdds(link) }))
    .sort((a, b) => b.odds - a.odds)
    .slice(0, LINKS_PER_CHANGE)
    .map(({ link }) => link);
}

async function isShallow({ gitDir }: Clone): Promise<boolean> {
  return (await git(gitDir, ['rev-parse', '--is-shallow-repository'])) === 'true';
}
