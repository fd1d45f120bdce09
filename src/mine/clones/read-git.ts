import { once } from 'node:events';
import { type GitOptions, spawnGit } from '../../git/git.ts';
import { InfrastructureError } from '../../instance/errors.ts';

/** A partial clone would otherwise fetch each missing object from its remote. */
const OFFLINE: Record<string, string> = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** Hands over git's output piece by piece, so that a long history is never in memory whole. */
export async function eachRecord(
  dir: string,
  args: string[],
  options: GitOptions & { separator: string },
  take: (record: string) => void,
): Promise<void> {
  const child = spawnGit(dir, args, { ...options, env: OFFLINE });
  let [rest, stderr] = ['', ''];
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-2000);
  });
  child.stdin.on('error', () => {});
  child.stdin.end(options.input);
  const read = async (): Promise<void> => {
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      const records = (chunk as string).split(options.separator);
      records[0] = rest + records[0];
      rest = records.pop() ?? '';
      for (const record of records) take(record);
    }
    if (rest) take(rest);
  };
  const [[exitCode]] = await Promise.all([once(child, 'close'), read()]);
  if (exitCode !== 0) throw new InfrastructureError(`git could not read the history in ${dir}: ${stderr.trim()}`);
}

/** A copy that does not keep alive the chunk of output that the text was cut from. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
