import * as job from '../../api/author.ts';
import type { AuthorResult } from '../../author/author.ts';
import { EXIT } from '../../instance/errors.ts';
import { agentOptionsOf } from '../agent-options.ts';
import type { AuthorFlags } from '../commands/author.ts';
import { optionsOf } from '../execution.ts';
import { note, print, printJson } from '../terminal.ts';

export async function author(paths: string[], flags: AuthorFlags): Promise<void> {
  const exits = new Set<number>();
  const results = await job.author(paths, {
    ...(await optionsOf({ ...flags, env: undefined })),
    ...agentOptionsOf(flags),
    onResult: (result) => (flags.json || result.status === 'error' ? note : print)(describe(result)),
    onError: ({ exitCode }) => exits.add(exitCode),
  });

  const count = (wanted: AuthorResult['status']): number => results.filter(({ status }) => status === wanted).length;
  if (flags.json) printJson({ instances: results });
  else if (results.length > 1)
    print(
      `${count('authored')} authored, ${count('failed')} failed, ${count('skipped')} skipped, ${count('error')} with errors.`,
    );
  if (exits.size > 0) process.exitCode = Math.min(...exits);
  else if (count('failed') > 0) process.exitCode = EXIT.rejected;
}

function describe(result: AuthorResult): string {
  const indented = (...lines: string[]): string => `${result.id}: ${lines.join('\n').replaceAll('\n', '\n  ')}`;
  if (result.status === 'authored') {
    return indented(
      `authored, with draft ${result.drafts}`,
      ...Object.entries(result.waived).map(([test, why]) => `Waived: ${test} (${why})`),
      ...result.notes.map((text) => `Note: ${text}`),
    );
  }
  if (result.status !== 'failed') return indented(`${result.status}: ${result.reason}`);
  return indented(
    `failed: draft ${result.drafts} still has faults, so the earlier task is kept`,
    ...result.findings,
    `The draft is in ${result.draftFile}`,
  );
}
