import { newSecretLinesOf, type SecretLine, shapeOf } from '../../analysis/leaks.ts';
import type { Source } from '../../analysis/source.ts';
import { maxBy } from '../../common/collections.ts';
import { oneLine } from '../../common/text.ts';
import type { Finding } from '../audit-record.ts';
import type { Material } from '../material.ts';

/** Counted without spaces. */
const SHORTEST_LONE_LINE = 20;
const LINES_THAT_GIVE_AWAY = 4;

export function pastedSolution(source: Source, task: string): Finding[] {
  const [lines, told] = [newSecretLinesOf(source), shapeOf(task)];
  const inTask = ({ shape }: SecretLine): boolean => told.includes(shape);
  const asDiff = lines.filter(({ shape }) => told.includes(`+${shape}`));
  const logic = lines.filter(({ isLogic }) => isLogic);
  const pasted = [...new Set([...logic.filter(inTask), ...asDiff])];
  const [first] = pasted;
  if (!first) return [];

  const isWhole = (own: SecretLine[]): boolean =>
    own.every(inTask) && own.map(({ shape }) => shape).join('').length >= SHORTEST_LONE_LINE;
  const whole = pasted.find(({ within }) => within && isWhole(logic.filter((line) => line.within === within)))?.within;
  const givesAway = pasted.length >= LINES_THAT_GIVE_AWAY || asDiff.length > 0 || whole !== undefined || isWhole(logic);
  const { repo, file } = source;
  const what = whole ? `the reference's code for ${whole}` : `${pasted.length} of the reference's new lines`;
  const text = `The task holds ${what}, such as "${oneLine(first.text)}" (${repo}/${file}:${first.line}).`;
  const severity = givesAway ? 'fault' : 'note';
  return [{ kind: 'pasted-solution', severity, text, identifier: whole, repo, file, line: first.line }];
}

/** A sibling that was pinned after the change may hold its code, vendored or in a document. Code that moves does not count. */
export function solutionInSiblings(sources: readonly Source[], { reference, visible }: Material): Finding[] {
  const untouched = visible
    .filter((other) => !reference.some(({ repo, file }) => repo === other.repo && file === other.file))
    .map(({ repo, file, text }) => ({ repo, file, shapes: new Set(text.split('\n').map(shapeOf)) }));
  return sources.flatMap((source): Finding | [] => {
    const logic = newSecretLinesOf(source).filter(({ isLogic }) => isLogic);
    const heldBy = ({ shapes }: (typeof untouched)[number]): number =>
      logic.filter(({ shape }) => shapes.has(shape)).length;
    const siblings = untouched.filter(({ repo }) => repo !== source.repo);
    const copy = maxBy(siblings, heldBy);
    if (!copy || heldBy(copy) < Math.max(LINES_THAT_GIVE_AWAY, logic.length / 2)) return [];
    const { repo, file } = copy;
    const text = `${repo}/${file} already holds ${heldBy(copy)} of the ${logic.length} lines of logic that the reference adds to ${source.repo}/${source.file}.`;
    return { kind: 'solution-in-sibling', severity: 'note', text, repo, file };
  });
}
