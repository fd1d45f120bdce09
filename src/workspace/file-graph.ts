import path from 'node:path/posix';
import { hasRole, isTestPath } from '../analysis/file-roles.ts';
import { append } from '../common/collections.ts';
import { once } from '../common/memory.ts';
import { MODE, readBlobs, type TreeEntry } from '../git/objects.ts';
import { languageFor } from '../languages/index.ts';
import { allProtections } from '../languages/protections.ts';
import { captured, type Target } from '../languages/shared/protection.ts';

/** Beyond this, a file is generated. */
const LONGEST_READ = 1024 * 1024;
/** A quoted path, up to where a variable is put into it. */
const QUOTED_PATH = /['"`]([\w@./-][\w@./ -]{0,300})(?=['"`${%])/g;

export interface RepoFiles {
  name: string;
  store: string;
  /** Null is a file whose content is not at hand. */
  files: ReadonlyMap<string, TreeEntry | null>;
}

/** A path of the workspace, less its repository. */
export function inRepo(file: string): string {
  return file.slice(file.indexOf('/') + 1);
}

export function repoOf(file: string): string {
  return file.split('/')[0] ?? '';
}

export function ancestors(file: string): string[] {
  return [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));
}

/**
 * Which files of a workspace import or name which others. Paths begin with the repository's name. It reads by pattern,
 * since it must work on code that does not parse, and inside an exported task, which has no grammars.
 */
export class FileGraph {
  private readonly entries = new Map<string, { store: string; entry: TreeEntry | null }>();
  /** By the last name of a file's path, and by that of its folder with a slash. */
  private readonly byName = new Map<string, string[]>();
  private readonly loaded = new Map<string, string[]>();
  private readonly loaders = new Map<'all', Promise<Map<string, string[]>>>();

  constructor(repos: readonly RepoFiles[]) {
    for (const { name, store, files } of repos) {
      for (const [inner, entry] of files) {
        const file = `${name}/${inner}`;
        this.entries.set(file, { store, entry });
        append(this.byName, path.basename(file), file);
        append(this.byName, `${path.basename(path.dirname(file))}/`, file);
      }
    }
  }

  has(file: string): boolean {
    return this.entries.has(file);
  }

  paths(): string[] {
    return [...this.entries.keys()];
  }

  /** Less those that are missing, binary or very long. */
  async texts(files: readonly string[]): Promise<Map<string, string>> {
    const byStore = new Map<string, { file: string; oid: string }[]>();
    for (const file of files) {
      const { store = '', entry } = this.entries.get(file) ?? {};
      if (entry && entry.mode !== MODE.submodule) append(byStore, store, { file, oid: entry.oid });
    }
    const texts = new Map<string, string>();
    for (const [store, wanted] of byStore) {
      const blobs = await readBlobs(
        store,
        wanted.map(({ oid }) => oid),
      );
      for (const [index, { file }] of wanted.entries()) {
        const blob = blobs[index];
        if (blob && blob.length <= LONGEST_READ && !blob.includes(0)) texts.set(file, String(blob));
      }
    }
    return texts;
  }

  async text(file: string): Promise<string | undefined> {
    return (await this.texts([file])).get(file);
  }

  /** All that these files load, directly or through files that `passes`. Only those that it passes are given. */
  async reach(from: readonly string[], passes: (file: string, loader: string) => boolean): Promise<Set<string>> {
    const reached = new Set<string>();
    for (let next = from; next.length > 0; ) {
      const loads = [...(await this.loadsOf(next))];
      const found = loads.flatMap(([loader, files]) =>
        files.filter((file) => !reached.has(file) && passes(file, loader)),
      );
      next = [...new Set(found)];
      for (const file of next) reached.add(file);
    }
    return reached;
  }

  /** The first call reads all code. */
  async loadersOf(file: string): Promise<string[]> {
    const all = await once(this.loaders, 'all', async () => {
      const loaders = new Map<string, string[]>();
      for (const [loader, files] of await this.loadsOf(this.paths()))
        for (const each of files) append(loaders, each, loader);
      return loaders;
    });
    return all.get(file) ?? [];
  }

  private async loadsOf(files: readonly string[]): Promise<Map<string, string[]>> {
    const canLoad = (file: string): boolean =>
      (languageFor(file) !== undefined || hasRole(inRepo(file), 'manifest', 'build-script')) &&
      !hasRole(inRepo(file), 'vendored');
    for (const [file, text] of await this.texts(files.filter((each) => !this.loaded.has(each) && canLoad(each)))) {
      const found = new Set(this.namedIn(file, text));
      found.delete(file);
      this.loaded.set(file, [...found]);
    }
    return new Map(files.map((file) => [file, this.loaded.get(file) ?? []]));
  }

  private namedIn(file: string, whole: string): string[] {
    const language = languageFor(file);
    const text = language?.protection?.inlineTests?.without(whole) ?? whole;
    const targets = new Set(allProtections().flatMap(({ loads }) => loads?.(file, text) ?? []));
    const quoted = new Set(language && !hasRole(inRepo(file), 'manifest') ? captured(text, QUOTED_PATH) : []);
    return [
      ...[...targets].flatMap((target) => this.find(target)),
      ...[...quoted].flatMap((name) => this.findQuoted(file, name, quoted)),
    ];
  }

  private find(target: Target): string[] {
    const isFolder = target.endsWith('/');
    if (!isFolder && !target.startsWith('/')) return this.has(target) ? [target] : [];
    return (this.byName.get(path.basename(target) + (isFolder ? '/' : '')) ?? []).filter((file) => {
      if (isFolder && (!languageFor(file) || isTestPath(path.basename(file)))) return false;
      const name = isFolder ? `${path.dirname(file)}/` : file;
      return target.startsWith('/') ? `/${name}`.endsWith(target) : name === target;
    });
  }

  /** A path from the file or from the root, a folder that is read whole, or a name that is joined to its folder's. */
  private findQuoted(file: string, name: string, others: ReadonlySet<string>): string[] {
    const places = [path.dirname(file), repoOf(file)].map((dir) => path.join(dir, name).replace(/\/$/, ''));
    const inFolder = (
      name.includes('/') && /\w/.test(name) ? (this.byName.get(`${path.basename(name)}/`) ?? []) : []
    ).filter((each) => places.includes(path.dirname(each)) && !isTestPath(path.basename(each)));
    const joined = (name.includes('.') ? (this.byName.get(name) ?? []) : []).filter(
      (each) => repoOf(each) === repoOf(file) && others.has(path.basename(path.dirname(each))),
    );
    return [...places.filter((place) => /[./]/.test(name) && this.has(place)), ...inFolder, ...joined];
  }
}
