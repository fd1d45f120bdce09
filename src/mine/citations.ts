import { append } from '../common/collections.ts';
import { type Change, type Clue, labelOf } from './change.ts';
import { issueKey, type Reference, repoOfTarget } from './references.ts';
import { isRelease } from './screen.ts';

/** An issue that more changes than this refer to is a hub, such as a roadmap: it ties nothing together. */
export const MAX_CITERS = 8;

/** A text that links more than this in other repositories is a list, such as release notes. */
const MAX_FOREIGN_REFERENCES = 10;

export interface Citation {
  other: Change;
  /** Whether the words say that the other is the upstream or the downstream. */
  side: 'upstream' | 'downstream' | undefined;
  clue: Clue;
}

/** Less the asides, and less the plain mentions of a release or a list. */
export function tellingReferences({ repo, references, title }: Change): Reference[] {
  const foreign = references.filter(({ target }) => repoOfTarget(target) !== repo.toLowerCase());
  const isList = foreign.length > MAX_FOREIGN_REFERENCES || isRelease(title);
  return references.filter(({ relation }) => relation !== 'aside' && !(isList && relation === 'mentions'));
}

/** Finds the changes of other repositories that a change refers to, that refer to it, or that refer to the same issue. */
export class CitationIndex {
  private readonly named = new Map<string, Change>();
  private readonly citers = new Map<string, { change: Change; reference: Reference }[]>();
  private readonly commitsOf: (change: Change) => string[];
  private readonly knownHubs: ReadonlySet<string>;

  constructor(
    changes: Iterable<Change>,
    commitsOf: (change: Change) => string[],
    knownHubs: ReadonlySet<string> = new Set(),
  ) {
    this.commitsOf = commitsOf;
    this.knownHubs = knownHubs;
    for (const change of changes) {
      const names = this.namesOf(change);
      for (const name of names) this.named.set(name, change);
      for (const reference of tellingReferences(change)) {
        if (!names.includes(reference.target)) append(this.citers, reference.target, { change, reference });
      }
    }
  }

  /** Everything that is referred to. */
  targets(): string[] {
    return [...this.citers.keys()];
  }

  isHub(target: string): boolean {
    return this.knownHubs.has(target) || (this.citers.get(target)?.length ?? 0) > MAX_CITERS;
  }

  around(change: Change): Citation[] {
    const names = this.namesOf(change);
    const outgoing = tellingReferences(change).flatMap((reference) => {
      const other = this.named.get(reference.target);
      if (other) return this.counts(reference) ? [direct(change, other, reference, other)] : [];
      return this.sharing(reference.target);
    });
    const incoming = names
      .flatMap((name) => this.citers.get(name) ?? [])
      .filter(({ reference }) => this.counts(reference))
      .map((citer) => direct(citer.change, change, citer.reference, citer.change));
    return [...outgoing, ...incoming].filter(({ other }) => other.repo !== change.repo);
  }

  /** Many may depend on one change, but that many mention it says nothing. */
  private counts({ target, relation }: Reference): boolean {
    return relation !== 'mentions' || !this.isHub(target);
  }

  private sharing(target: string): Citation[] {
    const citers = this.isHub(target) ? [] : (this.citers.get(target) ?? []);
    const clue: Clue = {
      kind: 'shared-issue',
      detail: `both are tied to ${target}`,
      weight: citers.length > 4 ? 1.8 : 2.6,
    };
    return citers.map(({ change }) => ({ other: change, side: undefined, clue }));
  }

  private namesOf(change: Change): string[] {
    const commits = this.commitsOf(change).map((id) => `${change.repo.toLowerCase()}@${id.slice(0, 7)}`);
    return change.pr === null ? commits : [issueKey(change.repo, change.pr), ...commits];
  }
}

const WORDS = {
  needs: 'says that it depends on',
  'needed-by': 'says that it is needed by',
  companion: 'says that it goes with',
} as const;

function direct(from: Change, to: Change, { relation }: Reference, other: Change): Citation {
  if (relation === 'closes' || relation === 'mentions' || relation === 'aside') {
    return {
      other,
      side: undefined,
      clue: { kind: 'reference', detail: `${labelOf(from)} refers to ${labelOf(to)}`, weight: 3 },
    };
  }
  const detail = `${labelOf(from)} ${WORDS[relation]} ${labelOf(to)}`;
  const isUpstream = (relation === 'needs') === (other === to);
  const side = isUpstream ? 'upstream' : 'downstream';
  return { other, side: relation === 'companion' ? undefined : side, clue: { kind: 'depends-on', detail, weight: 5 } };
}
