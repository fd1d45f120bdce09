import { git } from '../../git/git.ts';
import { readObjects } from '../../git/objects.ts';
import { kindOfFile } from '../../mine/file-kinds.ts';
import { type Discussion, loadDiscussion } from '../../mine/github/discussion.ts';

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

export interface EditedFile {
  path: string;
  before: string;
  after: string;
  /** The lines that only `after` has, by their number. */
  added: Map<number, string>;
}

/** All that a task can be written from, for one repository. */
export interface Material {
  part: TaskPart;
  /** Oldest first. */
  messages: Message[];
  discussions: Discussion[];
  sources: EditedFile[];
  tests: EditedFile[];
  docs: EditedFile[];
}

export async function readMaterial(part: TaskPart, cacheDir: string | undefined): Promise<Material> {
  const messages = await readMessages(part);
  const discussions = await Promise.all(messages.map(({ id }) => cacheDir && loadDiscussion(cacheDir, part.repo, id)));
  const changed = await git(part.gitDir, ['diff-tree', '-r', '-z', '--name-only', part.base, part.head]);
  const docs = changed.split('\0').filter((path) => kindOfFile(path) === 'docs' && !part.testPaths.includes(path));
  const sources = part.sourcePaths.filter((path) => kindOfFile(path) === 'source');
  // Rust keeps tests at the end of a source file.
  const half =
    (others: readonly string[], isTests: boolean) =>
    (file: EditedFile): EditedFile => {
      const start = others.includes(file.path)
        ? file.after.split('\n').findIndex((line) => /^#\[cfg\(.*\btest\b/.test(line))
        : -1;
      return start < 0
        ? file
        : { ...file, added: new Map([...file.added].filter(([line]) => line > start === isTests)) };
    };
  return {
    part,
    messages,
    discussions: discussions.flatMap((each) => each || []),
    sources: (await readEdits(part, sources)).map(half(part.testPaths, false)),
    tests: (await readEdits(part, part.testPaths)).map(half(part.sourcePaths, true)),
    docs: await readEdits(part, docs),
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
  return new Set(
    commits.flatMap(([id = '', ...paths]) => (paths.some((path) => kindOfFile(path) === 'source') ? id : [])),
  );
}

async function readMessages({ gitDir, base, head }: TaskPart): Promise<Message[]> {
  const format = '--format=%H%n%P%n%aI%n%an%n%cn%n%B';
  const args = ['log', '-z', '--reverse', '--topo-order', '--no-show-signature', `--max-count=${MAX_COMMITS}`, format];
  const records = (await git(gitDir, [...args, `${base}..${head}`])).split('\0').filter(Boolean);
  const substantial = await commitsToSource(gitDir, `${base}..${head}`);
  return records.map((record) => {
    const [id = '', parents = '', authoredAt = '', author = '', committer = '', ...lines] = record.split('\n');
    const text = lines.join('\n').trim();
    const credited = [...text.matchAll(/^[\w-]+-by: *([^<\n]+)/gim)].map(([, name = '']) => name.trim());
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

async function readEdits({ gitDir, base, head }: TaskPart, allPaths: readonly string[]): Promise<EditedFile[]> {
  const paths = allPaths.filter((path) => !path.includes('\n'));
  const blobs = await readObjects(
    gitDir,
    paths.flatMap((path) => [`${base}:${path}`, `${head}:${path}`]),
  );
  const textOf = (blob: Buffer | undefined): string =>
    blob && blob.length <= MAX_FILE_BYTES && !blob.includes(0) ? blob.toString().replaceAll('\r\n', '\n') : '';
  return paths.map((path, index) => editOf(path, textOf(blobs[2 * index]), textOf(blobs[2 * index + 1])));
}

/** A line that was only moved or indented is not new. */
export function editOf(path: string, before: string, after: string): EditedFile {
  const left = new Map<string, number>();
  for (const line of before.split('\n')) left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  const added = new Map<number, string>();
  for (const [index, line] of after.split('\n').entries()) {
    const count = left.get(line.trim()) ?? 0;
    if (count > 0) left.set(line.trim(), count - 1);
    else added.set(index + 1, line);
  }
  return { path, before, after, added };
}

export function addedText(files: readonly EditedFile[]): string {
  return files.flatMap((file) => [...file.added.values()]).join('\n');
}
