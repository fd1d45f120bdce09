import { codeOnly } from '../../analysis/comments.ts';
import { holdsBehaviour } from '../../analysis/file-roles.ts';
import { canOutline, outlineOf } from '../../analysis/outline.ts';
import { maxBy } from '../../common/collections.ts';
import { oneLine } from '../../common/text.ts';
import type { Finding } from '../audit-record.ts';
import type { FileChange, Material } from '../material.ts';
import { STRING } from '../wording.ts';

/** Counted without spaces. A shorter line could be in a task by chance. */
const SHORTEST_LINE = 12;
const SHORTEST_LONE_LINE = 20;
const LINES_THAT_GIVE_AWAY = 4;

const LOGIC = /\b(return|if|for|while|match|yield|await)\b|[^=!<>]=[^=>]|\w\(/;
/** What a fair task may well quote: how to import it, what is thrown, and declarations. */
const INTERFACE = /^\s*(import|from|use|package|throw|raise|@|#\[|(export\s+)?(type|interface)\b)|\brequire\(/;

/** The same after being indented again, or run through a formatter. */
function shapeOf(code: string): string {
  return code.replace(/[\s;]+/g, '').replace(/["`]/g, "'");
}

interface NewLine {
  text: string;
  line: number;
  /** The function that it is in. */
  within: string | undefined;
  isLogic: boolean;
}

async function newLinesOf({ file, before, after = '' }: FileChange): Promise<NewLine[]> {
  // As one text, so that old code which was only wrapped anew is not taken for new.
  const old = shapeOf(before ?? '');
  const definitions = (await outlineOf(file, after))?.definitions ?? [];
  const functions = definitions.filter(({ parameters }) => parameters);
  const seen = new Set<string>();
  return codeOnly(file, after, await outlineOf(file, after))
    .split('\n')
    .flatMap((text, index) => {
      const [line, shape] = [index + 1, shapeOf(text)];
      if (shape.length < SHORTEST_LINE || old.includes(shape) || seen.has(shape)) return [];
      seen.add(shape);
      const isDeclaration = definitions.some(
        (one) =>
          one.line <= line &&
          line <= one.endLine &&
          shapeOf(one.signature).length > 0 &&
          (one.kind === 'field' || shapeOf(`export ${one.signature}{:`).includes(shape.replace(/^export|[{:]$/g, ''))),
      );
      const within = functions.findLast((one) => one.line <= line && line <= one.endLine)?.name;
      const isProgram = canOutline(file) || !/\.(sql|ya?ml|json|toml|ini|proto|graphql|xml|env|properties)$/.test(file);
      return [
        {
          text,
          line,
          within,
          isLogic: isProgram && LOGIC.test(text.replace(STRING, "''")) && !INTERFACE.test(text) && !isDeclaration,
        },
      ];
    });
}

async function pastedFrom(change: FileChange, task: string): Promise<Finding[]> {
  const lines = await newLinesOf(change);
  const inTask = ({ text }: NewLine): boolean => task.includes(shapeOf(text));
  const asDiff = lines.filter(({ text }) => task.includes(`+${shapeOf(text)}`));
  const logic = lines.filter(({ isLogic }) => isLogic);
  const pasted = [...new Set([...logic.filter(inTask), ...asDiff])];
  const [first] = pasted;
  if (!first) return [];

  const isWhole = (own: NewLine[]): boolean =>
    own.every(inTask) && shapeOf(own.map(({ text }) => text).join('')).length >= SHORTEST_LONE_LINE;
  const whole = pasted.find(({ within }) => within && isWhole(logic.filter((line) => line.within === within)))?.within;
  const givesAway = pasted.length >= LINES_THAT_GIVE_AWAY || asDiff.length > 0 || whole !== undefined || isWhole(logic);
  const { repo, file } = change;
  const what = whole ? `the reference's code for ${whole}` : `${pasted.length} of the reference's new lines`;
  const text = `The task holds ${what}, such as "${oneLine(first.text)}" (${repo}/${file}:${first.line}).`;
  return [
    {
      kind: 'pasted-solution',
      severity: givesAway ? 'fault' : 'note',
      text,
      identifier: whole,
      repo,
      file,
      line: first.line,
    },
  ];
}

export async function pastedSolution({ task, reference }: Material): Promise<Finding[]> {
  const findings: Finding[] = [];
  const shape = shapeOf(task);
  for (const change of reference.filter(({ file }) => holdsBehaviour(file)))
    findings.push(...(await pastedFrom(change, shape)));
  return findings;
}

/** A sibling that was pinned after the change may hold its code, vendored or in a document. Code that moves does not count. */
export async function solutionInSiblings({ reference, visible }: Material): Promise<Finding[]> {
  const findings: Finding[] = [];
  const untouched = visible
    .filter((other) => !reference.some(({ repo, file }) => repo === other.repo && file === other.file))
    .map(({ repo, file, text }) => ({ repo, file, shapes: new Set(text.split('\n').map(shapeOf)) }));
  for (const change of reference.filter(({ file }) => holdsBehaviour(file))) {
    const logic = (await newLinesOf(change)).filter(({ isLogic }) => isLogic).map(({ text }) => shapeOf(text));
    const heldBy = ({ shapes }: (typeof untouched)[number]): number => logic.filter((line) => shapes.has(line)).length;
    const copy = maxBy(
      untouched.filter(({ repo }) => repo !== change.repo),
      heldBy,
    );
    if (!copy || heldBy(copy) < Math.max(LINES_THAT_GIVE_AWAY, logic.length / 2)) continue;
    const { repo, file } = copy;
    const text = `${repo}/${file} already holds ${heldBy(copy)} of the ${logic.length} lines of logic that the reference adds to ${change.repo}/${change.file}.`;
    findings.push({ kind: 'solution-in-sibling', severity: 'note', text, repo, file });
  }
  return findings;
}
