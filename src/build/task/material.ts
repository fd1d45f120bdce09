import { roleOf } from '../../analysis/file-roles.ts';
import { type Source, sourceOf } from '../../analysis/source.ts';
import { git } from '../../git/git.ts';
import { listTree, readObjects } from '../../git/objects.ts';
import { languageFor } from '../../languages/index.ts';
import { kindOfFile } from '../../mine/file-kinds.ts';
import { type Discussion, loadDiscussion } from '../../mine/github/discussion.ts';
import { CREDIT } from './boilerplate.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_COMMITS = 300;

/** One repository's part of a change. */
export interface TaskPart {
  /** `OWNER/REPO`. */
  repo: string;
  /** Its folder in the workspace. */
  name: string;
  gitDir: string;
  base: string;
  head: string;
  sourcePaths: readonly string[];
  testPaths: readonly string[];
}

export interface Message {
  id: string;
  isMerge: boolean;
  changesSource: boolean;
  authoredAt: string;
  people: string[];
  text: string;
}

/** All that a task can be written from, for one repository. */
export interface Material {
  part: TaskPart;
  /** Oldest first. */
  messages: Message[];
  discussions: Discussion[];
  sources: Source[];
  tests: Source[];
  docs: Source[];
}

export const isSource = (path: string): boolean => kindOfFile(path) === 'source';

export async function readMaterial(part: TaskPart, cacheDir: string | undefined): Promise<Material> {
  const messages = await readMessages(part);
  const discussions = await Promise.all(messages.map(({ id }) => cacheDir && loadDiscussion(cacheDir, part.repo, id)));
  const changed = await git(part.gitDir, ['diff-tree', '-r', '-z', '--name-only', part.base, part.head]);
  const isProse = (path: string): boolean => ['changelog', 'docs'].includes(roleOf(path));
  const docs = changed.split('\0').filter((path) => isProse(path) && !part.testPaths.includes(path));
  return {
    part,
    messages,
    discussions: discussions.flatMap((each) => each || []),
    sources: await readEdits(part, part.sourcePaths.filter(isSource), 'solution'),
    tests: await readEdits(part, part.testPaths, 'tests'),
    docs: await readEdits(part, docs, 'solution'),
  };
}

async function commitsToSource(gitDir: string, range: string): Promise<Set<string>> {
  const flags = [
    '-z',
    '--name-only',
    '--no-renames',
    '--no-show-signature',
    `--max-count=${MAX_COMMITS}`,
    '--topo-order',
  ];
  // No path is empty, so two NULs in a row start a commit.
  const records = (await git(gitDir, ['log', ...flags, '--format=%x00%x00%H', range])).split(/\0{2,}/);
  const commits = records.map((record) => record.split(/\0\n?/).filter(Boolean));
  return new Set(commits.flatMap(([id = '', ...paths]) => (paths.some(isSource) ? id : [])));
}

async function readMessages({ gitDir, base, head }: TaskPart): Promise<Message[]> {
  const format = '--format=%H%n%P%n%aI%n%an%n%cn%n%B';
  const args = ['log', '-z', '--reverse', '--topo-order', '--no-show-signature', `--max-count=${MAX_COMMITS}`, format];
  const records = (await git(gitDir, [...args, `${base}..${head}`])).split('\0').filter(Boolean);
  const substantial = await commitsToSource(gitDir, `${base}..${head}`);
  return records.map((record) => {
    const [id = '', parents = '', authoredAt = '', author = '', committer = '', ...lines] = record.split('\n');
    const text = lines.join('\n').trim();
    const credited = [...text.matchAll(CREDIT)].map(([, name = '']) => name.trim());
    return {
      id,
      isMerge: parents.includes(' '),
      changesSource: substantial.has(id),
      authoredAt,
      people: [author, committer, ...credited],
      text,
    };
  });
}

function textOf(blob: Buffer | undefined): string | undefined {
  return blob && (blob.length <= MAX_FILE_BYTES && !blob.includes(0) ? blob.toString().replaceAll('\r\n', '\n') : '');
}

async function readEdits(part: TaskPart, allPaths: readonly string[], side: 'solution' | 'tests'): Promise<Source[]> {
  const paths = allPaths.filter((path) => !path.includes('\n'));
  const names = paths.flatMap((path) => [`${part.base}:${path}`, `${part.head}:${path}`]);
  const texts = (await readObjects(part.gitDir, names)).map(textOf);
  const sources = paths.map((file, index) => {
    const [before, after] = texts.slice(2 * index, 2 * index + 2);
    const holdsBoth = after !== undefined && part.sourcePaths.includes(file) && part.testPaths.includes(file);
    const halves = holdsBoth ? languageFor(file)?.ecosystem?.splitFile?.(file, before, after) : undefined;
    return sourceOf({ repo: part.name, file, before, after: halves?.[side] ?? after });
  });
  return Promise.all(sources);
}

/** Some of the files from before the change, as one text. */
export async function readAtBase({ gitDir, base }: TaskPart, isWanted: (path: string) => boolean): Promise<string> {
  const oids = [...(await listTree(gitDir, base))].flatMap(([path, { oid }]) => (isWanted(path) ? oid : []));
  return (await readObjects(gitDir, oids)).map(textOf).join('\n');
}
