import { tableAt, textOf } from '../../shared/loose.ts';
import type { Tree } from './project.ts';

const NOT_SHIPPED = /^(tests?|testing|docs?|examples?|scripts|tools|bench\w*|setup|conftest|noxfile|tasks|tests?_\w+)$/;

/** The folders that go on sys.path; '' is the project's own. */
export function sourceRoots({ files, pyproject, text }: Tree): string[] {
  const declared =
    textOf(tableAt(pyproject, 'tool', 'maturin')['python-source']) ??
    textOf(tableAt(pyproject, 'tool', 'setuptools', 'package-dir')['']) ??
    /package_dir\s*=\s*(?:\{\s*['"]{2}\s*:\s*['"]|=\s*)([\w/]+)/.exec(`${text('setup.py')}${text('setup.cfg')}`)?.[1];
  const holdsModules = (root: string): boolean =>
    !files.includes(`${root}/__init__.py`) && files.some((file) => file.startsWith(`${root}/`) && file.endsWith('.py'));
  return [[declared?.replace(/^\.\/|\/$/g, '') ?? 'src', 'src', 'lib', 'python'].find(holdsModules) ?? ''];
}

/** The dotted name that imports a file, if it is a module under one of the roots. */
export function moduleName(file: string, roots: readonly string[]): string | undefined {
  const root = roots.find((each) => each !== '' && file.startsWith(`${each}/`));
  const inside = root ? file.slice(root.length + 1) : file;
  const name = /^([\w/]+?)(?:\/__init__)?\.py[ix]?$/.exec(inside)?.[1];
  return name?.replaceAll('/', '.');
}

/** The outermost packages that the project ships, or its single modules if it has no package. */
export function shippedModules(tree: Tree): string[] {
  const roots = sourceRoots(tree);
  const under = tree.files.filter((file) => roots.some((root) => root === '' || file.startsWith(`${root}/`)));
  const named = (files: string[]): string[] =>
    files
      .flatMap((file) => moduleName(file, roots) ?? [])
      .filter((name) => !NOT_SHIPPED.test(name.split('.')[0] ?? ''));
  const packages = named(under.filter((file) => file.endsWith('/__init__.py')));
  const outermost = packages.filter((name) => !packages.some((other) => name.startsWith(`${other}.`)));
  if (outermost.length > 0) return outermost;
  return named(under.filter((file) => file.endsWith('.py'))).filter((name) => !name.includes('.'));
}

/** Every dotted name that the source may be importing. `from a import b` gives both `a` and `a.b`. */
export function importsOf({ snapshot }: Tree, source: string, ownPackage = ''): string[] {
  // Cython's imports are written as Python's.
  return snapshot.importsIn('module.py', source).flatMap(({ module, name }) => {
    const rest = module.replace(/^\.+/, '');
    const dots = module.length - rest.length;
    const parents = dots > 0 ? ownPackage.split('.').slice(0, dots > 1 ? 1 - dots : undefined) : [];
    const base = [...parents, rest].filter(Boolean).join('.');
    return name && name !== '*' ? [base, `${base}.${name}`] : base;
  });
}
