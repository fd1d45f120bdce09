import { hasRole, isCode } from '../analysis/file-roles.ts';
import { loadOutliner, type Outliner } from '../analysis/outline.ts';
import { loadTreeReader } from '../analysis/parse.ts';
import { remember } from '../common/memory.ts';
import { pathsIn } from '../git/diff.ts';
import type { Instance, Patches, PatchSet } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import { languageFor, packagesIn } from '../languages/index.ts';
import type { Definition, Outline } from '../languages/shared/facts.ts';
import { type Moves, movesIn } from '../languages/shared/flow.ts';
import type { Package } from '../languages/shared/package.ts';
import type { Sources } from '../languages/shared/resolution.ts';

/** A place in a repository. */
export interface Place {
  repo: string;
  file: string;
  line?: number;
}

export const cite = ({ file, line }: Pick<Place, 'file' | 'line'>): string => (line ? `${file}:${line}` : file);

interface Readers {
  outline: Outliner;
  moves(file: string, text: string): Moves | undefined;
}

/** One version of one repository, without its tests and prose. A file is parsed when first asked for. */
export class Codebase implements Sources {
  readonly repo: string;
  readonly files: ReadonlyMap<string, string>;
  private readonly readers: Readers;

  constructor(repo: string, files: ReadonlyMap<string, string>, readers: Readers) {
    this.repo = repo;
    this.files = files;
    this.readers = readers;
  }

  get packages(): Package[] {
    return remember(this, 'packages', () => packagesIn(this.files));
  }

  outline(file: string): Outline | undefined {
    const text = this.files.get(file);
    return text === undefined ? undefined : this.readers.outline(file, text);
  }

  moves(file: string): Moves {
    return this.readers.moves(file, this.files.get(file) ?? '') ?? { bindings: [], calls: [] };
  }

  lines(file: string): string[] {
    return remember(this, `lines ${file}`, () => this.files.get(file)?.split(/\r?\n/) ?? []);
  }

  lineAt({ file, line = 0 }: Pick<Place, 'file' | 'line'>): string {
    return this.lines(file)[line - 1] ?? '';
  }

  /** The files worth parsing to learn about a word. */
  mentioning(word: string): string[] {
    return remember(this, `word ${word}`, () =>
      [...this.files].flatMap(([file, text]) => (text.includes(word) ? [file] : [])),
    );
  }

  definitionsOf(name: string): (Definition & Place)[] {
    return this.mentioning(name).flatMap((file) =>
      (this.outline(file)?.definitions ?? []).flatMap((one) =>
        one.name === name ? [{ ...one, repo: this.repo, file }] : [],
      ),
    );
  }

  /** The files, of either version, that the two do not have alike. */
  differences(other: Codebase): string[] {
    const all = new Set([...this.files.keys(), ...other.files.keys()]);
    return [...all].filter((file) => this.files.get(file) !== other.files.get(file));
  }
}

/** Every repository, at one version. */
export type Workspace = ReadonlyMap<string, Codebase>;

export interface Versions {
  submitted: Workspace;
  reference: Workspace;
  base: Workspace;
}

export function siblingsOf(workspace: Workspace, repo: string): Codebase[] {
  return [...workspace.values()].filter((code) => code.repo !== repo);
}

const isOwnCode = (file: string): boolean =>
  !hasRole(file, 'test', 'vendored', 'lock', 'generated', 'changelog', 'docs', 'example', 'tooling') &&
  (isCode(file) || !hasRole(file, 'test-support'));

/** Most files are the same in all three versions. */
function oncePerText<T>(read: (file: string, text: string) => T): (file: string, text: string) => T {
  const byFile = new Map<string, Map<string, T>>();
  return (file, text) => {
    const byText = byFile.get(file) ?? new Map<string, T>();
    byFile.set(file, byText);
    if (!byText.has(text)) byText.set(text, read(file, text));
    return byText.get(text) as T;
  };
}

export async function workspacesOf(
  files: Record<keyof Versions, ReadonlyMap<string, ReadonlyMap<string, string>>>,
): Promise<Versions> {
  const names = Object.values(files).flatMap((repos) => [...repos.values()].flatMap((repo) => [...repo.keys()]));
  const readTree = await loadTreeReader(names);
  const readers: Readers = {
    outline: oncePerText(await loadOutliner(names)),
    moves: oncePerText((file, text) => {
      const flow = languageFor(file)?.flow;
      return flow && readTree(file, text, (root) => movesIn(root, flow));
    }),
  };
  const workspace = (version: keyof Versions): Workspace =>
    new Map([...files[version]].map(([repo, texts]) => [repo, new Codebase(repo, texts, readers)]));
  return { submitted: workspace('submitted'), reference: workspace('reference'), base: workspace('base') };
}

export async function loadVersions(
  executor: Executor,
  instance: Instance,
  submitted: PatchSet,
  hiddenTests: Patches,
): Promise<Versions> {
  const files = { submitted: new Map(), reference: new Map(), base: new Map() };
  for (const repo of Object.keys(instance.manifest.repos)) {
    const hidden = new Set(pathsIn(hiddenTests[repo] ?? ''));
    const wanted = (file: string): boolean => isOwnCode(file) && !hidden.has(file);
    const read = (patch?: PatchSet[string]): Promise<Map<string, string>> =>
      executor.sources(instance, repo, patch, wanted);
    const base = await read();
    const reference = Object.hasOwn(instance.solution, repo) ? await read('reference') : base;
    const patch = submitted[repo];
    files.base.set(repo, base);
    files.reference.set(repo, reference);
    files.submitted.set(repo, patch === 'reference' ? reference : patch ? await read(patch) : base);
  }
  return workspacesOf(files);
}
