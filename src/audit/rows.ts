import { z } from 'zod';
import { hunksOf, readDiff } from '../git/diff.ts';
import { InputError, messageOf } from '../instance/errors.ts';
import type { FileChange, Material } from './material.ts';

/** A row of SWE-bench or of a data set in its form. */
export const rowSchema = z.object({
  instance_id: z.string().min(1),
  problem_statement: z.string(),
  patch: z.string(),
  test_patch: z.string(),
  repo: z.string().nullish(),
  base_commit: z.string().nullish(),
});

export type Row = z.output<typeof rowSchema>;

/** Each file's hunks stand for the file. Blank lines keep them at their line numbers. */
function changesIn(patch: string, repo: string): FileChange[] {
  return readDiff(patch).flatMap((diff) => {
    const hunks = hunksOf(diff);
    const version = (without: string, start: 'oldStart' | 'newStart'): string => {
      const lines: string[] = [];
      for (const hunk of hunks) {
        while (lines.length < Math.min(hunk[start] - 1, 100_000)) lines.push('');
        for (const line of hunk.lines) if (line[0] !== without && line[0] !== '\\') lines.push(line.slice(1));
      }
      return `${lines.join('\n')}\n`;
    };
    const [isNew, isGone] = [diff.change === 'added', diff.change === 'deleted'];
    const file = diff.path;
    if (!file || hunks.length === 0) return [];
    const [before, after] = [
      isNew ? undefined : version('+', 'oldStart'),
      isGone ? undefined : version('-', 'newStart'),
    ];
    return [{ repo, file, before, after, encoding: 'utf8' as const }];
  });
}

export function materialOfRow(row: Row, where: string): Material {
  const name = row.repo?.split('/').at(-1) || (/__(.+)-\d+$/.exec(row.instance_id)?.[1] ?? 'repo');
  const read = (field: 'patch' | 'test_patch'): FileChange[] => {
    try {
      return changesIn(row[field], name);
    } catch (error) {
      throw new InputError(`${where}: ${field} is not a diff (${messageOf(error)})`);
    }
  };
  const [reference, tests] = [read('patch'), read('test_patch')];
  return {
    id: row.instance_id,
    task: row.problem_statement,
    reference,
    tests,
    base: [...reference, ...tests].map(({ before = '' }) => before).join('\n'),
    visible: [],
    fragments: true,
    repos: [{ name, url: row.repo ?? name, commit: row.base_commit ?? undefined }],
  };
}
