import { filesWritten } from '../../git/changes.ts';
import { MODE, readBlobs } from '../../git/objects.ts';
import type { Session } from '../../sandbox/sandbox.ts';
import { commandLine } from '../../sandbox/shell-words.ts';
import { sha256 } from '../../store/files.ts';
import type { Layout } from '../../workspace/layout.ts';
import type { Workbench } from '../../workspace/workbench.ts';

const SECONDS = 120;

interface LaidFile {
  /** From $WORKSPACE. */
  path: string;
  store: string;
  oid: string;
}

/** By blob, so that no evaluation but the first reads the hidden tests for this. */
const sums = new Map<string, string>();

/** Lists the hidden tests' files that no longer say what was laid down. */
export type Watcher = (session: Session) => Promise<string[]>;

export async function watcherFor(bench: Workbench, layout: Layout): Promise<Watcher> {
  const laid: LaidFile[] = [];
  for (const repo of bench.repos) {
    const [changes, { name, store }] = [layout.changes.get(repo), repo];
    const entries = repo.hiddenTests.paths.map(
      (file) => [file, changes?.has(file) ? changes.get(file) : repo.files.get(file)] as const,
    );
    const files = filesWritten(new Map(entries.map(([file, entry]) => [file, entry ?? null]))).filter(
      ({ mode }) => mode !== MODE.link,
    );
    const unknown = files.map(({ oid }) => oid).filter((oid) => !sums.has(oid));
    for (const [index, content] of (await readBlobs(store, unknown)).entries())
      sums.set(unknown[index] ?? '', sha256(content));
    laid.push(...files.map(({ file, oid }) => ({ path: `${name}/${file}`, store, oid })));
  }
  return async (session) => (laid.length > 0 && !session.lost ? alteredIn(session, laid) : []);
}

async function alteredIn(session: Session, laid: readonly LaidFile[]): Promise<string[]> {
  const list = commandLine(['printf', String.raw`%s\n`, ...laid.map(({ path, oid }) => `${sums.get(oid)}  ${path}`)]);
  const { exitCode, log } = await session.exec(`${list} | sha256sum -c`, { timeoutSeconds: SECONDS });
  if (exitCode === 0) return [];
  // Where the image has no sha256sum, every file is read.
  const lines = new Set(log.split('\n'));
  const altered: string[] = [];
  for (const { path, store, oid } of laid.filter((file) => !lines.has(`${file.path}: OK`))) {
    const [content = Buffer.alloc(0)] = await readBlobs(store, [oid]);
    const now = await session.read(`${session.workspace}/${path}`, 4 * content.length + 1024 * 1024);
    if (now === 'too-large' || !now[0] || !saysTheSame(now[0].content, content)) altered.push(path);
  }
  return session.lost ? [] : altered;
}

/** A build may run a formatter, which moves white space, changes quotes and brackets, and sorts imports. */
export function saysTheSame(a: Buffer, b: Buffer): boolean {
  const words = (content: Buffer): string =>
    `${(content.toString('latin1').match(/\w+|[^\s\w'"`,;()]/g) ?? []).sort()}`;
  return words(a) === words(b);
}
