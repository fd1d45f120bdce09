import path from 'node:path/posix';
import { stringify } from 'smol-toml';
import { ImportGraph } from '../../languages/javascript/ecosystem/imports.ts';
import { moduleName } from '../../languages/python/ecosystem/modules.ts';
import type { Snapshot } from '../../languages/shared/ecosystem.ts';
import { looseJson, looseToml, tableAt, textOf } from '../../languages/shared/loose.ts';
import { BENCHMARK } from '../source.ts';
import type { Emptied } from './emptied.ts';

/** The files of a solution, as the document tells of them. */
export interface Packaging {
  /** Given in full: the manifest, and the settings of the build and the runner, which nobody could guess. */
  given: Map<string, string>;
  /** Only named. */
  layout: string[];
}

/** Keys that bear on neither loading, building nor testing. Any other may be some tool's settings. */
const OF_THE_PROJECT =
  /^(description|keywords|authors?|contributors|maintainers|licenses?|repository|homepage|bugs|funding|files|scripts|engines|packageManager|publishConfig|size-limit|prettier|eslintConfig|standard|xo|nyc|c8|husky|lint-staged)$/;
const NPM_SETTINGS =
  /^(tsconfig[\w.-]*\.json|\.(babel|swc)rc(\.\w+)?|(babel|build|rollup|tsup|tsdown|vite|webpack)\.config\.\w+)$/;

export function packagingOf(repo: Emptied): Packaging {
  const given = repo.ecosystem === 'python' ? pythonFiles(repo) : npmFiles(repo);
  return { given, layout: layoutOf(repo).filter((file) => !given.has(file)) };
}

/** The code, whatever lies in its folders, and whatever it loads from elsewhere. */
function layoutOf({ head, code, solution }: Emptied): string[] {
  const folders = [...new Set(code.map((file) => `${path.dirname(file)}/`))];
  const graph = new ImportGraph(head);
  const loaded = new Set(code.flatMap((file) => graph.of(file).files).concat(code));
  const isBeside = (file: string): boolean =>
    !BENCHMARK.test(file) && folders.some((folder) => file.startsWith(folder));
  return solution.filter((file) => loaded.has(file) || isBeside(file));
}

function npmFiles({ head, solution }: Emptied): Map<string, string> {
  const manifest = looseJson(head.text('package.json') ?? '');
  const shown = Object.fromEntries(Object.entries(manifest).filter(([key]) => !OF_THE_PROJECT.test(key)));
  const settings = solution.filter((file) => NPM_SETTINGS.test(file));
  return new Map([
    ['package.json', `${JSON.stringify(shown, null, 2)}\n`],
    ...settings.map((file): [string, string] => [file, head.text(file) ?? '']),
  ]);
}

/** For setuptools, whatever the original uses: it is always installed, and needs no other file. */
function pythonFiles({ name, head, code, roots }: Emptied): Map<string, string> {
  const pyproject = looseToml(head.text('pyproject.toml') ?? '');
  const project = tableAt(pyproject, 'project');
  const own = head.packages.find(({ ecosystem, dir }) => ecosystem === 'python' && dir === '');
  const [root = ''] = roots;
  const shipped = code.filter((file) => root === '' || file.startsWith(`${root}/`));
  const isInPackage = (file: string): boolean => path.relative(root, file).includes('/');
  const tops = (files: string[]): string[] => [
    ...new Set(files.flatMap((file) => moduleName(file, roots)?.split('.')[0] ?? [])),
  ];
  const [packages, modules] = [tops(shipped.filter(isInPackage)), tops(shipped.filter((file) => !isInPackage(file)))];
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
