import { groupBy } from '../../common/collections.ts';
import { repoOfUrl } from '../../git/clones.ts';
import { submoduleUrls } from '../../git/gitmodules.ts';
import { readObjects } from '../../git/objects.ts';
import { allEcosystems, isManifest, packagesIn } from '../../languages/index.ts';
import { dirOf } from '../../languages/shared/loose.ts';
import type { Dependency, Package } from '../../languages/shared/package.ts';
import type { FileChange } from './diffs.ts';

const SPANS_PER_READ = 200;
const MAX_MEMBERS = 40;
const GITMODULES = '.gitmodules';

/** A dependency that a change adds, moves or removes. */
export interface DependencyEdit {
  /** `ecosystem:name`, or `submodule:` and the last part of its URL. */
  key: string;
  before: Dependency | undefined;
  after: Dependency | undefined;
}

export interface ManifestEdits {
  /** The packages that the change makes, moves or gives a new version. */
  packages: Pick<Package, 'ecosystem' | 'name' | 'version' | 'dir'>[];
  dependencies: DependencyEdit[];
}

type Texts = ReadonlyMap<string, string>;

export function packageKey({ ecosystem, name }: Pick<Package, 'ecosystem' | 'name'>): string {
  return `${ecosystem}:${name}`;
}

export function submoduleKey(repoOrUrl: string): string {
  const name = (repoOfUrl(repoOrUrl) ?? repoOrUrl).replace(/(\.git)?\/*$/, '');
  return `submodule:${name.slice(name.lastIndexOf('/') + 1).toLowerCase()}`;
}

/** What each change, oldest first, does to the manifests and submodules. */
export async function readManifestEdits(gitDir: string, changes: readonly FileChange[][]): Promise<ManifestEdits[]> {
  const edits: ManifestEdits[] = [];
  const current = new Map<string, string>();
  for (let start = 0; start < changes.length; start += SPANS_PER_READ) {
    const batch = changes.slice(start, start + SPANS_PER_READ);
    const touched = batch.map((files) => files.filter(({ path }) => path === GITMODULES || isManifest(path)));
    const oids = [...new Set(touched.flat().flatMap((file) => [file.before ?? [], file.after ?? []].flat()))];
    const blobs = await readObjects(gitDir, oids);
    const textOf = new Map(oids.map((oid, index) => [oid, blobs[index]?.toString()]));
    for (const [index, files] of touched.entries()) {
      const [before, after] = [contextOf(files, current), contextOf(files, current)];
      for (const file of files) {
        put(before, file.path, textOf.get(file.before ?? ''));
        for (const texts of [after, current]) put(texts, file.path, textOf.get(file.after ?? ''));
      }
      const edit = compare(before, after);
      edit.dependencies.push(...submoduleEdits(batch[index] ?? [], current.get(GITMODULES) ?? ''));
      edits.push(edit);
    }
  }
  return edits;
}

function put(texts: Map<string, string>, path: string, text: string | undefined): void {
  if (text === undefined) texts.delete(path);
  else texts.set(path, text);
}

/** The manifests that the touched ones inherit from, and some that inherit from them. */
function contextOf(touched: readonly FileChange[], current: Texts): Map<string, string> {
  const readers = allEcosystems().filter((reader) => touched.some(({ path }) => reader.isManifest(path)));
  if (readers.length === 0) return new Map();
  const dirs = [...new Set(touched.map(({ path }) => dirOf(path)))];
  const holds = (dir: string, inner: string): boolean => dir === '' || `${inner}/`.startsWith(`${dir}/`);
  const kin = [...current].filter(([path]) => readers.some((reader) => reader.isManifest(path)));
  return new Map([
    ...kin.filter(([path]) => dirs.some((dir) => holds(dirOf(path), dir))),
    ...kin.filter(([path]) => dirs.some((dir) => holds(dir, dirOf(path)))).slice(0, MAX_MEMBERS),
  ]);
}

function compare(beforeTexts: Texts, afterTexts: Texts): ManifestEdits {
  const [before, after] = [packagesIn(beforeTexts), packagesIn(afterTexts)];
  const identity = (each: Package): string => `${packageKey(each)} ${each.version} ${each.dir}`;
  const known = new Set(before.map(identity));
  const packages = after
    .filter((each) => (each.name !== '' || each.dir === '') && !known.has(identity(each)))
    .map(({ ecosystem, name, version, dir }) => ({ ecosystem, name, version, dir }));
  const [was, is] = [dependenciesOf(before), dependenciesOf(after)];
  const dependencies = [...new Set([...was.keys(), ...is.keys()])].flatMap((key) => {
    const [olds, news] = [was.get(key) ?? [], is.get(key) ?? []];
    const lacking = (list: Dependency[]) => (each: Dependency) =>
      !list.some((other) => other.constraint === each.constraint);
    const [gone, come] = [olds.find(lacking(news)), news.find(lacking(olds))];
    return come || news.length === 0 ? [{ key, before: gone ?? olds[0], after: come }] : [];
  });
  return { packages, dependencies };
}

/** By key, less those on the repository's own packages. */
function dependenciesOf(packages: readonly Package[]): Map<string, Dependency[]> {
  const own = new Set(packages.map(packageKey));
  const all = packages.flatMap(({ ecosystem, dependencies }) => dependencies.map((each) => ({ ...each, ecosystem })));
  return groupBy(
    all.filter((each) => !own.has(packageKey(each))),
    packageKey,
  );
}

function submoduleEdits(files: readonly FileChange[], gitmodules: string): DependencyEdit[] {
  const urls = new Map(submoduleUrls(gitmodules));
  return files
    .filter((file) => file.isSubmodule)
    .map(({ path, before, after }) => {
      const at = (commit: string | undefined): Dependency | undefined =>
        commit ? { name: path, constraint: commit.slice(0, 12), scope: 'runtime', commit } : undefined;
      return { key: submoduleKey(urls.get(path) ?? path), before: at(before), after: at(after) };
    });
}
