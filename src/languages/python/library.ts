import path from 'node:path/posix';
import { stringify } from 'smol-toml';
import { quote } from '../../common/shell-words.ts';
import type { RepoChange, Snapshot } from '../shared/ecosystem.ts';
import type { Library, LibraryRules } from '../shared/library.ts';
import { looseToml, tableAt, textOf } from '../shared/loose.ts';
import type { PortSource } from '../shared/port.ts';
import { moduleName, sourceRoots } from './ecosystem/modules.ts';
import { projectsOf } from './ecosystem/project.ts';
import { moduleOf } from './module-facts.ts';

export const library: LibraryRules = {
  manifest: 'pyproject.toml',
  start,
  roots: (repo) => projectsOf([repo]).flatMap(({ head }) => (head.dir === '' ? sourceRoots(head) : [])),
  description: (head) => textOf(tableAt(looseToml(head.text('pyproject.toml') ?? ''), 'project').description),
  givenFiles,
  moduleOf,
  resolver,
  copies: ({ code, roots }) => ({
    places: `"$(python3 -c 'import sys; print(sys.base_prefix)')"/lib/python3*/*-packages /usr/lib/python3/dist-packages /usr/local/lib/python3*/*-packages`,
    patterns: ['*-packages', '*/_vendor', '*/vendor', '*/vendored'].flatMap((parent) =>
      topsOf(code, roots).flatMap((top) => [`${parent}/${top}.py`, `${parent}/${top}/__init__.py`]),
    ),
  }),
};

export const portSource: PortSource = {
  image: 'python:3.12-bookworm',
  roots: ['src', 'lib'],
  commands({ name, roots }) {
    const folders = ['.', ...roots].map((root) => `"$WORKSPACE"/${quote(path.join(name, root))}`);
    return { prepare: '', run: `PYTHONUTF8=1 PYTHONPATH=${folders.join(':')} python3 driver "$@"` };
  },
};

const topOf = (module: string): string => module.replace(/\..*/, '');

function topsOf(files: readonly string[], roots: readonly string[]): string[] {
  return [...new Set(files.flatMap((file) => moduleName(file, roots) ?? []).map(topOf))];
}

/** Some backends ask for `editables` only when they see a project, and there is none while setup runs. */
function start({ base, head }: RepoChange): { base?: Snapshot } {
  if (!/hatchling|pdm[-.]/.test(head.text('pyproject.toml') ?? '')) return {};
  const text = (file: string): string | undefined =>
    file === 'pyproject.toml' ? '[build-system]\nrequires = ["editables"]\n' : undefined;
  return { base: { ...base, text } };
}

function resolver({ code, tests, roots }: Library): ReturnType<LibraryRules['resolver']> {
  const namesOf = (files: readonly string[]): string[] => files.flatMap((file) => moduleName(file, roots) ?? []);
  const [modules, ofTests, tops] = [namesOf(code), new Set(namesOf(tests)), topsOf(code, roots)];
  return (file, { module: written, name, local = '' }) => {
    const [, dots = '', rest = ''] = /^(\.*)(.*)$/.exec(written) ?? [];
    const own = moduleName(path.join(path.dirname(file), 'x.py'), roots)?.split('.') ?? [];
    const module = [...(dots ? own.slice(0, -dots.length) : []), rest].filter(Boolean).join('.');
    if (!tops.includes(topOf(module)) || ofTests.has(module) || ofTests.has(`${module}.${name}`)) return undefined;
    // `import a.b` also binds `a`, and any module leads on to those inside it.
    const [whole, bound] =
      local === module ? [topOf(module), topOf(module)] : [name ? `${module}.${name}` : module, local];
    const inside = modules.filter((each) => `${each}.`.startsWith(`${whole}.`));
    return { module, inner: inside.map((each) => ({ module: each, local: bound + each.slice(whole.length) })) };
  };
}

/** For setuptools, whatever the original uses: it is always installed, and needs no other file. */
function givenFiles({ name, head, code, roots }: Library): Map<string, string> {
  const pyproject = looseToml(head.text('pyproject.toml') ?? '');
  const project = tableAt(pyproject, 'project');
  const own = head.packages.find(({ ecosystem, dir }) => ecosystem === 'python' && dir === '');
  const [root = ''] = roots;
  const shipped = code.filter((file) => root === '' || file.startsWith(`${root}/`));
  const isInPackage = (file: string): boolean => path.relative(root, file).includes('/');
  const [packages, modules] = [
    topsOf(shipped.filter(isInPackage), roots),
    topsOf(
      shipped.filter((file) => !isInPackage(file)),
      roots,
    ),
  ];
  const text = stringify({
    'build-system': { requires: ['setuptools'], 'build-backend': 'setuptools.build_meta' },
    project: {
      name: own?.name || name,
      version: textOf(project.version) ?? textOf(tableAt(pyproject, 'tool', 'poetry').version) ?? '0.0.0',
      dependencies: [...new Set(own?.dependencies.flatMap((need) => (need.scope === 'runtime' ? need.name : [])))],
      scripts: project.scripts,
      'entry-points': project['entry-points'],
    },
    tool: {
      setuptools: {
        'package-dir': root ? { '': root } : undefined,
        'py-modules': modules.length > 0 ? modules : undefined,
        packages: { find: { where: [root || '.'], include: packages.flatMap((top) => [top, `${top}.*`]) } },
      },
      pytest: tableAt(pyproject, 'tool').pytest,
    },
  });
  return new Map([['pyproject.toml', `${text.trim()}\n`], ...pytestSection(head)]);
}

function pytestSection(head: Snapshot): [string, string][] {
  const sections = (head.text('setup.cfg') ?? '').split(/^(?=\[)/m);
  return sections.flatMap((text) => (text.startsWith('[tool:pytest]') ? [['setup.cfg', `${text.trim()}\n`]] : []));
}
