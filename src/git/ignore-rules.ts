import path from 'node:path/posix';
import ignore, { type Ignore } from 'ignore';
import { readBlobs, type TreeEntry } from './objects.ts';

/** The text of each .gitignore among these files, by its folder. */
export async function gitignoresIn(store: string, files: ReadonlyMap<string, TreeEntry>): Promise<Map<string, string>> {
  const sources = [...files].filter(([file]) => path.basename(file) === '.gitignore');
  const texts = await readBlobs(
    store,
    sources.map(([, { oid }]) => oid),
  );
  return new Map(sources.map(([file], index) => [path.dirname(file), String(texts[index])]));
}

/** `gitignores` holds each .gitignore's text by its folder, with `.` for the root. */
export function matcherFor(gitignores: ReadonlyMap<string, string>): (file: string) => boolean {
  const rules = new Map<string, Ignore>();
  for (const [dir, text] of gitignores) {
    rules.set(dir, ignore({ ignorecase: false, allowRelativePaths: true }).add(text));
  }
  /** The deepest .gitignore that speaks of the entry decides. */
  const matches = (entry: string, suffix: string): boolean => {
    let ignored: boolean | undefined;
    for (let dir = entry; dir !== '.'; ) {
      dir = path.dirname(dir);
      const name = `${dir === '.' ? entry : entry.slice(dir.length + 1)}${suffix}`;
      const verdict = rules.get(dir)?.test(name);
      // A folder that a deeper file takes back must be taken back here too, or all in it would count as ignored.
      if (ignored === false && verdict?.ignored && suffix) rules.get(dir)?.add(`!/${name.replace(/[\\*?[]/g, '\\$&')}`);
      if (verdict?.ignored || verdict?.unignored) ignored ??= verdict.ignored;
    }
    return ignored ?? false;
  };
  const folders = new Map<string, boolean>([['.', false]]);
  const isIgnoredFolder = (dir: string): boolean => {
    const ignored = folders.get(dir) ?? (isIgnoredFolder(path.dirname(dir)) || matches(dir, '/'));
    folders.set(dir, ignored);
    return ignored;
  };
  return (file) => isIgnoredFolder(path.dirname(file)) || matches(file, '');
}
