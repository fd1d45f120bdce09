import { groupBy } from '../../common/collections.ts';
import { Affinity, tellingBranch } from '../affinity.ts';
import { type Change, type Clue, DAY, type Link } from '../change.ts';
import { type CitationIndex, MAX_CITERS } from '../citations.ts';

/** How far apart two pull requests may land, if all that they share is the name of their branch. */
export const BRANCH_REACH: number = 30 * DAY;

export type DependsOn = (change: Change, repo: string) => boolean;

/** The links between pull requests of different repositories, each pair once. */
export function linksAmong(changes: readonly Change[], citations: CitationIndex, dependsOn: DependsOn): Link[] {
  const affinity = new Affinity(changes);
  const position = new Map(changes.map((change, index) => [change, index]));
  const byBranch = groupBy(changes, tellingBranch);
  return changes.flatMap((change) => {
    const branch = tellingBranch(change);
    const namesakes = (branch ? (byBranch.get(branch) ?? []) : []).filter(
      (other) => Math.abs(other.landedAt - change.landedAt) <= BRANCH_REACH,
    );
    const cited = groupBy(citations.around(change), ({ other }) => other);
    // One branch name in many repositories is a script's doing.
    const others = new Set([...cited.keys(), ...(namesakes.length <= MAX_CITERS ? namesakes : [])]);
    return [...others]
      .filter((other) => other.repo !== change.repo && (position.get(other) ?? -1) > (position.get(change) ?? 0))
      .map((other) => {
        const said = cited.get(other) ?? [];
        const votes =
          said.filter(({ side }) => side === 'upstream').length -
          said.filter(({ side }) => side === 'downstream').length;
        const manifests = Number(dependsOn(change, other.repo)) - Number(dependsOn(other, change.repo));
        const [upstream, downstream] =
          (votes || manifests || change.landedAt - other.landedAt) > 0 ? [other, change] : [change, other];
        const clues: Clue[] = [...said.map(({ clue }) => clue), ...affinity.between(upstream, downstream)];
        return { upstream, downstream, clues };
      });
  });
}
