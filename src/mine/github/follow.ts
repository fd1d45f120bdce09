import type { Change } from '../change.ts';
import { MAX_CITERS, tellingReferences } from '../citations.ts';
import { issueKey, type Reference, repoOfTarget, strongestOf } from '../references.ts';
import { isRelease, reasonToDrop } from '../screen.ts';
import type { Item } from './items.ts';
import type { Merged } from './landing.ts';
import type { Repository } from './repositories.ts';
import type { GitHubSession } from './session.ts';
import { changeOf, isByBot, mentionsOf, referencesOf } from './threads.ts';

export interface Node extends Merged {
  change: Change;
  /** How many links lie between it and the named repositories. */
  depth: number;
}

interface Step {
  from: Node;
  key: string;
}

/** The merged pull requests that can be reached from some first ones, with what ties them together. */
export class Web {
  readonly nodes = new Map<string, Node>();
  /** Issues that tie together too much to say anything. */
  readonly hubs = new Set<string>();
  private readonly session: GitHubSession;
  private readonly named: ReadonlySet<Repository>;
  private readonly maxDepth: number;
  /** What timelines and tracking issues add to a pull request's own references, by its key. */
  private readonly ties: [key: string, target: string][] = [];

  constructor(session: GitHubSession, named: readonly Repository[], maxDepth: number) {
    this.session = session;
    this.named = new Set(named);
    this.maxDepth = maxDepth;
  }

  /** Undefined if it is there already. */
  add(merged: Merged, depth: number): Node | undefined {
    const key = keyOf(merged);
    if (this.nodes.has(key)) return undefined;
    const change = changeOf(merged, referencesOf(merged.pull, merged.repository.name, this.session.client.host));
    const node = { ...merged, change, depth: this.named.has(merged.repository) ? 0 : depth };
    this.nodes.set(key, node);
    return node;
  }

  /** Goes outwards a ring at a time, so that each ring costs few requests. An issue on the way is no step of its own. */
  async follow(first: readonly Node[], onRing: (size: number) => void): Promise<void> {
    for (let ring = first; ring.length > 0; ) {
      onRing(ring.length);
      const direct = await this.loaded(
        ring.filter(({ change }) => !reasonToDrop(change)).flatMap((node) => this.stepsFrom(node)),
      );
      const beyond = await this.loaded(direct.flatMap((step) => this.stepsThroughIssue(step)));
      ring = [...direct, ...beyond]
        .sort((a, b) => a.from.depth - b.from.depth)
        .flatMap(({ from, key }) => {
          const merged = this.session.findMerged(key);
          return (merged && this.mayReach(from, key) && this.add(merged, from.depth + 1)) || [];
        });
    }
    this.tieUp();
  }

  private async loaded(steps: Step[]): Promise<Step[]> {
    const unknown = steps.filter(({ key }) => !this.session.findMerged(key));
    await this.session.load(
      unknown.map(({ from, key }) => [key, from.repository.journal.askedAt.get(from.pull.number) ?? 0]),
    );
    return steps;
  }

  private stepsFrom(from: Node): Step[] {
    const own = keyOf(from);
    const cited = tellingReferences(from.change);
    const mentions = mentionsOf(from.pull);
    for (const { key, isPull } of mentions) this.ties.push(isPull ? [key, own] : [own, key]);
    const isForeign = (key: string): boolean => repoOfTarget(key) !== repoOfTarget(own);
    const citers = mentions.filter(({ key, isPull }) => !isPull || (isForeign(key) && this.mayReach(from, key)));
    const targets = cited.map(({ target }) => target).filter((key) => from.depth === 0 || this.mayReach(from, key));
    return [...targets, ...citers.map(({ key }) => key)].map((key) => ({ from, key }));
  }

  private mayReach(from: Node, key: string): boolean {
    const repository = this.session.repositories.get(repoOfTarget(key));
    return from.depth < this.maxDepth || (repository !== undefined && this.named.has(repository));
  }

  private stepsThroughIssue({ from, key }: Step): Step[] {
    const { repository, item } = this.session.find(key) ?? {};
    if (!repository || item?.__typename !== 'Issue') return [];
    const issue = issueKey(repository.name, item.number);
    const members = this.membersOf(item, repository);
    if (members.length > MAX_CITERS || isByBot(item) || isRelease(item.title)) {
      this.hubs.add(issue);
      return [];
    }
    for (const member of members) this.ties.push([member, issue]);
    return members.filter((member) => this.mayReach(from, member)).map((member) => ({ from, key: member }));
  }

  /** The pull requests that mention an issue, and whatever it lists. */
  private membersOf(issue: Item, repository: Repository): string[] {
    const listed = referencesOf(issue, repository.name, this.session.client.host).map(({ target }) => target);
    const mentions = mentionsOf(issue).filter(({ isPull }) => isPull);
    const keys = [...listed.filter((key) => key.includes('#')), ...mentions.map(({ key }) => key)];
    return [...new Set(keys.map((key) => this.session.canonical(key)))].filter(
      (key) => this.session.find(key)?.item.__typename !== 'Issue',
    );
  }

  private tieUp(): void {
    const canonical = (key: string): string => this.session.canonical(key);
    for (const [key, target] of this.ties)
      this.nodes.get(canonical(key))?.change.references.push({ target, relation: 'mentions' });
    for (const { change } of this.nodes.values()) {
      change.references = strongestOf(
        change.references.map((each): Reference => ({ ...each, target: canonical(each.target) })),
      );
      const undone = change.reverted ? /^Reverts (\S+#\d+)/m.exec(change.text)?.[1] : undefined;
      const reverted = undone && this.nodes.get(canonical(undone.toLowerCase()));
      if (reverted) reverted.change.reverted = true;
    }
  }
}

function keyOf({ repository, pull }: Merged): string {
  return issueKey(repository.name, pull.number);
}
