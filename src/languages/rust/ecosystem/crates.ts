import path from 'node:path/posix';
import picomatch from 'picomatch';
import { stringify } from 'smol-toml';
import { looseToml, type Table, tableAt, textsOf } from '../../shared/loose.ts';
import { type Module, textIn } from '../../shared/modules.ts';

export function manifestOf(crate: Module, end: 'base' | 'head' = 'head'): Table {
  return looseToml(textIn(crate, 'Cargo.toml', end));
}

/** The root of the crate's workspace, as a module of no name. */
export function rootOf(crate: Module): Module {
  for (let dir = crate.dir || '.'; ; dir = path.dirname(dir)) {
    const root = { ...crate, name: '', dir: dir === '.' ? '' : dir, path: path.join(crate.repo.name, dir) };
    const { workspace } = manifestOf(root);
    const excluded = textsOf(tableAt(workspace).exclude).map((glob) => glob.replace(/^\.\/|\/$/g, ''));
    const isExcluded = picomatch(excluded.flatMap((glob) => [glob, `${glob}/**`]));
    if (workspace && !isExcluded(path.relative(root.path, crate.path) || '.')) return root;
    if (dir === '.') return crate;
  }
}

/** Python's own build compiles it, with other flags, and its Rust tests would need a libpython to link. */
export function isPythonExtension(crate: Module): boolean {
  const isShared = textsOf(tableAt(manifestOf(crate), 'lib')['crate-type']).includes('cdylib');
  const hasPython = crate.repo.head.packages.some(({ ecosystem }) => ecosystem === 'python');
  return isShared && hasPython && crate.dependencies.some(({ name }) => name === 'pyo3');
}

export function testTargetsIn(manifest: Table): Table[] {
  return Array.isArray(manifest.test) ? manifest.test.map((target) => tableAt(target)) : [];
}

function added(before: Table, after: Table): Table {
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])),
  );
}

/**
 * By folder, the part of each manifest that the change makes for its tests, as TOML. Every cell gets it: Cargo.toml
 * is part of the solution, and nobody could know what the hidden tests need there.
 */
export function manifestsForTests(crates: readonly Module[]): Record<string, string> {
  const parts = new Map<string, Table>();
  const add = (folder: string, part: Table): void => {
    if (!isEmpty(part)) parts.set(folder, { ...parts.get(folder), ...part });
  };
  for (const crate of crates) {
    const [before, after] = [manifestOf(crate, 'base'), manifestOf(crate)];
    const forTests = (...keys: string[]): Table => ({
      'dev-dependencies': added(
        tableAt(before, ...keys, 'dev-dependencies'),
        tableAt(after, ...keys, 'dev-dependencies'),
      ),
    });
    const platforms = Object.keys(tableAt(after, 'target')).map((key) => [key, forTests('target', key)] as const);
    const known = testTargetsIn(before).map((target) => JSON.stringify(target));
    const test = testTargetsIn(after).filter((target) => !known.includes(JSON.stringify(target)));
    add(crate.path, forTests());
    add(crate.path, { target: Object.fromEntries(platforms) });
    add(crate.path, { test });
    const root = rootOf(crate);
    const shared = (end: 'base' | 'head'): Table => tableAt(manifestOf(root, end), 'workspace', 'dependencies');
    const inherited = Object.entries(shared('head')).filter(
      ([key]) =>
        !(key in shared('base')) && crates.some((each) => key in tableAt(manifestOf(each), 'dev-dependencies')),
    );
    add(root.path, { workspace: { dependencies: Object.fromEntries(inherited) } });
  }
  return Object.fromEntries([...parts].map(([folder, part]) => [folder, stringify(part)]));
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.values(value).every(isEmpty);
}
