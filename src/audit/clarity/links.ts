import { type Pointer, pointersIn } from '../../analysis/pointers.ts';
import type { Finding } from '../audit-record.ts';
import { lineAt } from '../blocks.ts';
import type { Material } from '../material.ts';

const SOLUTION_FILE = /\bsolution\/[\w.-]+\.(?:patch|diff)\b/g;

const TELLS_OF_THE_PAST = /\b(introduced|regress\w*|since|caused|broke\w*|bisect\w*|follow-up|previously)\b/i;
const TELLS_OF_A_FIX =
  /\b(fix(ed)? (is|in|by|at)|the fix|solution|solved|implement(ed|ation)|done in|patch|port|upstream|PR|pull request)\b/i;

/** Links to a pull request or a commit that may be the reference itself. */
export function linksToSolution({ task, repos }: Material): Finding[] {
  const lastPart = (url: string): string =>
    url
      .replace(/(\.git)?\/?$/, '')
      .split(/[/:]/)
      .at(-1) ?? '';
  const names = new Set(
    repos.flatMap(({ name, url }) => [name, lastPart(url ?? name)]).map((name) => name.toLowerCase()),
  );
  const isBase = (link: string): boolean =>
    repos.some(({ commit }) => commit?.startsWith(/\b[0-9a-f]{7,40}$/.exec(link)?.[0] ?? '-'));
  // A repository given as a folder has no address by which to rule a link out.
  const mayBeOurs = (name: string | undefined): boolean =>
    name === undefined || names.has(name.toLowerCase()) || repos.some(({ url }) => !url);

  const files = [...task.matchAll(SOLUTION_FILE)].map(
    ({ 0: text, index }): Pointer => ({ kind: 'url', text, index, isChange: true }),
  );
  return [...pointersIn(task), ...files].flatMap(({ kind, text: link, index, repo, isChange }): Finding | [] => {
    const isShort = kind !== 'url';
    if (isBase(link) || !(isChange || (isShort && names.has(repo?.toLowerCase() ?? '')))) return [];
    const lead = task.slice(0, index + (isShort ? link.length : 0));
    const sentence = lead.split(/[.!?]\s|\n\s*\n/).at(-1) ?? '';
    const isFault =
      !TELLS_OF_THE_PAST.test(sentence) && ((!isShort && mayBeOurs(repo)) || TELLS_OF_A_FIX.test(sentence));
    const text = `The task points to ${link}, which ${isFault ? 'looks like' : 'may lead to'} the solution.`;
    const severity = isFault ? 'fault' : 'note';
    return { kind: 'solution-link', severity, text, identifier: link, file: 'task.md', line: lineAt(task, index) };
  });
}
