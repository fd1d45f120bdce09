import type { Finding } from '../audit-record.ts';
import { lineAt } from '../blocks.ts';
import type { Material } from '../material.ts';

const CHANGE_URL =
  /(?:https?:\/\/|\b(?=(?:\w+\.)+(?:com|org)\/))[^\s<>()"']*?\/([\w.-]+)\/(?:-\/)?(?:pulls?|pull-requests|merge_requests|commits?|compare)\/[^\s<>()"'`]*\w|https?:\/\/[^\s<>()"']+\.(?:patch|diff)\b/g;
const SHORT_FORM =
  /(?<![\w/])(?:[\w.-]+\/)?([\w.-]+)(?:#\d+|@[0-9a-f]{7,40})\b|\b(?:PR|pull request|commit) +(?:#\d+|(?=[a-f]*\d)[0-9a-f]{7,40})\b/gi;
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

  return [CHANGE_URL, SHORT_FORM, SOLUTION_FILE].flatMap((pattern) =>
    [...task.matchAll(pattern)].flatMap(({ 0: link, 1: name, index }): Finding[] => {
      const isShort = pattern === SHORT_FORM;
      if (isBase(link) || (isShort && name !== undefined && !names.has(name.toLowerCase()))) return [];
      const sentence =
        task
          .slice(0, index + (isShort ? link.length : 0))
          .split(/[.!?]\s|\n\s*\n/)
          .at(-1) ?? '';
      const isFault =
        !TELLS_OF_THE_PAST.test(sentence) && ((!isShort && mayBeOurs(name)) || TELLS_OF_A_FIX.test(sentence));
      const text = `The task points to ${link}, which ${isFault ? 'looks like' : 'may lead to'} the solution.`;
      return [
        {
          kind: 'solution-link',
          severity: isFault ? 'fault' : 'note',
          text,
          identifier: link,
          file: 'task.md',
          line: lineAt(task, index),
        },
      ];
    }),
  );
}
