import type { SetAside } from '../instance/evaluation.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { quote } from '../sandbox/shell-words.ts';

const SECONDS = 60;

/** Gives a function that lists the files written from now on that lie in the workspace and in no repository. */
export async function watchOutside(
  session: Session,
  repos: readonly string[],
  limit: number,
): Promise<() => Promise<SetAside[]>> {
  const mark = quote(`${session.scratch}/.start`);
  await session.exec(`: >${mark}`, { timeoutSeconds: SECONDS });
  const inRepo = repos.map((name) => `-path ${quote(`./${name}`)}`).join(' -o ');
  const script = `find . \\( ${inRepo} \\) -prune -o ! -type d -newer ${mark} -print 2>/dev/null | sort | head -n ${limit}`;
  return async () => {
    const { log } = await session.exec(script, { timeoutSeconds: SECONDS });
    return (log.match(/(?<=^\.\/).+/gm) ?? []).map((path) => ({ repo: '.', path, reason: 'outside' }));
  };
}
