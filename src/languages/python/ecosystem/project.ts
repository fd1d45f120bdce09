import path from 'node:path';
import type { RepoChange, Snapshot } from '../../shared/ecosystem.ts';
import { looseToml, type Table, tableAt, textOf, textsOf } from '../../shared/loose.ts';
import type { Package } from '../../shared/package.ts';
import { captured } from '../../shared/protection.ts';
import { type Ini, readIni } from './ini.ts';
import { normalisePythonName } from './manifest.ts';

/** The files of one project at one commit. Paths are relative to the project. */
export interface Tree {
  snapshot: Snapshot;
  dir: string;
  files: string[];
  text(file: string): string | undefined;
  pyproject: Table;
  ini(file: string): Ini;
  /** Undefined where the project does not exist at this commit. */
  package: Package | undefined;
  /** For a project in a subfolder: the repository's root, whose settings may hold for it too. */
  root: Tree | undefined;
}

/** A Python distribution that is linked into the environment. */
export interface Project {
  repo: RepoChange;
  /** Empty for an application that has only requirements files. */
  name: string;
  /** From $WORKSPACE. */
  dir: string;
  base: Tree;
  head: Tree;
  /** The changed paths, relative to the project. */
  solution: string[];
  tests: string[];
}

const SAMPLE = /(^|\/)(examples?|samples?|docs?|tests?|testing|bench(marks?)?|templates?|requirements)(\/|$)/;

/** Those at a root or with a change in them, and what they need from the same repositories. Upstream first. */
export function projectsOf(repos: readonly RepoChange[]): Project[] {
  const all = repos.flatMap(projectsIn).filter((project, _, found) => !isAlternative(project, found));
  const chosen: Project[] = [];
  const seen = new Set<Project>();
  const choose = (project: Project): void => {
    if (seen.has(project)) return;
    seen.add(project);
    const needs = [project.base, project.head].flatMap((tree) => tree.package?.dependencies ?? []);
    const needed = all.filter(({ name }) => needs.some((need) => need.name === name));
    for (const other of needed) choose(other);
    chosen.push(project);
  };
  for (const project of all) {
    if (project.head.dir === '' || project.solution.length + project.tests.length > 0) choose(project);
  }
  // Across repositories the order is given, and a cycle through test dependencies must not upset it.
  return repos.flatMap((repo) => chosen.filter((project) => project.repo === repo));
}

function projectsIn(repo: RepoChange): Project[] {
  const everyDir = [...repo.head.packages, ...repo.base.packages].flatMap((found) =>
    found.ecosystem === 'python' ? found.dir : [],
  );
  const real = everyDir.filter((dir) => !SAMPLE.test(dir));
  const dirs = [...new Set(real.length > 0 ? real : everyDir)].sort((a, b) => b.length - a.length);
  const within = (dir: string, files: readonly string[]): string[] =>
    relativeTo(
      dir,
      files.filter((file) => dirs.find((each) => each === '' || file.startsWith(`${each}/`)) === dir),
    );
  return dirs.toReversed().map((dir) => {
    const [base, head] = [repo.base, repo.head].map((side) => treeOf(side, dir, within(dir, side.files))) as [
      Tree,
      Tree,
    ];
    const name = (head.package ?? base.package)?.name || crateNameOf(head);
    const changed = { solution: within(dir, repo.solution), tests: within(dir, repo.tests) };
    return { repo, name, dir: path.posix.join(repo.name, dir), base, head, ...changed };
  });
}

/** maturin takes it where pyproject.toml states no name. */
function crateNameOf(tree: Tree): string {
  const crate = tree.snapshot.packages.find(({ ecosystem, dir }) => ecosystem === 'cargo' && dir === tree.dir);
  return crate && backendOf(tree).name === 'maturin' ? normalisePythonName(crate.name) : '';
}

/** A second implementation of the root's module. Installed, it would stand in whenever the first does not build. */
function isAlternative({ repo, head }: Project, all: readonly Project[]): boolean {
  const extensions = captured(head.text('setup.py') ?? '', /\bExtension\(\s*(?:name *= *)?['"](\w+)['"]/g);
  const root = all.find((other) => other.repo === repo && other.head.dir === '');
  return head.dir !== '' && extensions.some((module) => normalisePythonName(module) === root?.name);
}

function relativeTo(dir: string, files: string[]): string[] {
  return dir === '' ? files : files.map((file) => file.slice(dir.length + 1));
}

function treeOf(snapshot: Snapshot, dir: string, files: string[]): Tree {
  const text = (file: string): string | undefined => snapshot.text(path.posix.join(dir, file));
  return {
    snapshot,
    dir,
    files,
    text,
    pyproject: looseToml(text('pyproject.toml') ?? ''),
    ini: (file) => readIni(text(file)),
    package: snapshot.packages.find((found) => found.ecosystem === 'python' && found.dir === dir),
    root: dir === '' ? undefined : treeOf(snapshot, '', [...snapshot.files]),
  };
}

export function manifestText({ text }: Tree): string {
  return ['pyproject.toml', 'setup.cfg', 'setup.py'].map((file) => text(file) ?? '').join('\n');
}

export function backendOf({ pyproject, text }: Tree): { name: string; requires: string[]; path: string[] } {
  const system = tableAt(pyproject, 'build-system');
  const name = textOf(system['build-backend']);
  // Before pyproject.toml, what a setup.py imports to compile an extension had to be installed by hand.
  const imported =
    'requires' in system ? [] : captured(text('setup.py') ?? '', /^\s*(?:from|import) (Cython|numpy|pybind11)\b/gm);
  return {
    name: name ?? 'setuptools',
    requires: [...textsOf(system.requires), ...new Set(imported), ...(name ? [] : ['setuptools', 'wheel'])],
    path: textsOf(system['backend-path']),
  };
}

export function hasRustExtension(tree: Tree): boolean {
  const requires = backendOf(tree).requires.join(' ');
  return /maturin|setuptools[-_]rust/i.test(requires) || /\bRustExtension\b/.test(tree.text('setup.py') ?? '');
}

export function hasCExtension(tree: Tree): boolean {
  const declared =
    /\b(ext_modules|cffi_modules)\b/.test(tree.text('setup.py') ?? '') ||
    'ext-modules' in tableAt(tree.pyproject, 'tool', 'setuptools') ||
    /cython|pybind11|nanobind|meson|scikit.build/i.test(backendOf(tree).requires.join(' '));
  // A binding may have no C of its own: cffi writes the glue, and the library is a submodule or is installed.
  const hasSource =
    tree.files.some((file) => /\.(c|cc|cpp|pyx)$/.test(file)) ||
    tree.snapshot.submodules.size > 0 ||
    /\bcffi_modules\b/.test(tree.text('setup.py') ?? '');
  return declared && hasSource;
}
