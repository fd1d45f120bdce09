import { isForeign } from '../../shared/file-rules.ts';
import { dirOf, looseToml, pinOf, type Table, tableAt, textOf, textsOf } from '../../shared/loose.ts';
import type { Dependency, ManifestReader, Package } from '../../shared/package.ts';
import { PROJECT_FILE, REQUIREMENTS_FILE } from '../files.ts';
import { readIni } from './ini.ts';

const DEVELOPMENT_EXTRA = /test|dev|doc|lint|typ|cov|bench/i;
const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[<>=!~(@][^;]*)?)(?:;.*)?$/;

/** What one file says about its project. */
interface Declaration {
  /** Empty if the file computes it. */
  name: string | undefined;
  version: string | undefined;
  license?: string | undefined;
  dependencies: Dependency[];
}

export const pythonManifests: ManifestReader = {
  name: 'python',
  normalise: normalisePythonName,
  isManifest: (path) => (PROJECT_FILE.test(path) || REQUIREMENTS_FILE.test(path)) && !isForeign(path),
  packages(manifests) {
    const dirs = new Set([...manifests.keys()].filter((path) => PROJECT_FILE.test(path)).map(dirOf));
    const projectOf = (dir: string): string => (dir === '' || dirs.has(dir) ? dir : projectOf(dirOf(dir)));
    const byDir = new Map<string, Declaration[]>();
    for (const [path, text] of [...manifests].sort(([a], [b]) => precedence(a) - precedence(b))) {
      const dir = projectOf(dirOf(path));
      byDir.set(dir, [...(byDir.get(dir) ?? []), declarationOf(path, text.replace(/^\uFEFF|\r/g, ''))]);
    }
    return [...byDir].flatMap(([dir, declarations]) => projectFrom(dir, declarations));
  },
};

/** As PEP 503 has it. */
export function normalisePythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

function precedence(path: string): number {
  return ['.toml', '.cfg', '.py', '.in', '.txt'].findIndex((ending) => path.endsWith(ending));
}

function projectFrom(dir: string, declarations: Declaration[]): Package[] {
  const name = normalisePythonName(declarations.find((each) => each.name)?.name ?? '');
  const dependencies = declarations.flatMap((each) => each.dependencies);
  if (dependencies.length === 0 && declarations.every((each) => each.name === undefined)) return [];
  const version = declarations.find((each) => each.version)?.version;
  const license = declarations.find((each) => each.license)?.license;
  return [{ ecosystem: 'python', name, version, license, dir, dependencies }];
}

function declarationOf(path: string, text: string): Declaration {
  if (path.endsWith('.toml')) return fromPyproject(looseToml(text));
  if (path.endsWith('.cfg')) return fromSetupCfg(text);
  if (path.endsWith('.py')) return fromSetupPy(text);
  const scope = /(^|\/)requirements\.\w+$/.test(path) && !DEVELOPMENT_EXTRA.test(path) ? 'runtime' : 'development';
  return { name: undefined, version: undefined, dependencies: requirements(text.split('\n'), scope) };
}

function requirements(lines: string[], scope: Dependency['scope']): Dependency[] {
  return lines.flatMap((line) => {
    const text = line
      .replace(/(^|\s)#.*|\s--hash.*|\\$/g, '')
      .replace(/^\s*(-e|--editable)\s/, '')
      .trim();
    const fromUrl = /^\w+[+:].*?(?:#egg=([\w.-]+)|\/([\w.-]+?)(?:\.git)?(?:@[^#]*)?$)/.exec(text);
    const [, name, constraint = ''] = fromUrl ? ['', fromUrl[1] ?? fromUrl[2], text] : (REQUIREMENT.exec(text) ?? []);
    if (!name) return [];
    const revision = /(?:@|\/archive\/)(\w+)(?:\.zip|\.tar\.gz)?(?:#.*)?$/.exec(constraint.trim())?.[1];
    const written = constraint.replace(/^[@(\s]+|[)\s]+$/g, '');
    return [{ name: normalisePythonName(name), constraint: written, scope, ...pinOf(revision) }];
  });
}

function scopeOfExtra(extra: string): Dependency['scope'] {
  return DEVELOPMENT_EXTRA.test(extra) ? 'development' : 'runtime';
}

function fromPyproject(toml: Table): Declaration {
  const project = tableAt(toml, 'project');
  const poetry = tableAt(toml, 'tool', 'poetry');
  const flit = tableAt(toml, 'tool', 'flit', 'metadata');
  const groups = [
    ...Object.values(tableAt(toml, 'dependency-groups')),
    ...Object.values(tableAt(toml, 'tool', 'pdm', 'dev-dependencies')),
    tableAt(toml, 'tool', 'uv')['dev-dependencies'],
  ];
  const extras = { ...tableAt(project, 'optional-dependencies'), ...tableAt(flit, 'requires-extra') };
  const declared = [
    ...requirements(textsOf(project.dependencies ?? flit.requires), 'runtime'),
    ...fromPoetry(poetry.dependencies, 'runtime'),
    ...Object.entries(extras).flatMap(([extra, list]) => requirements(textsOf(list), scopeOfExtra(extra))),
    ...requirements(groups.flatMap(textsOf), 'development'),
    ...fromPoetry(poetry['dev-dependencies'], 'development'),
    ...Object.values(tableAt(poetry, 'group')).flatMap((each) => fromPoetry(tableAt(each).dependencies, 'development')),
  ];
  const sources = fromPoetry(tableAt(toml, 'tool', 'uv', 'sources'), 'runtime').filter((source) => source.commit);
  const takesCrateName = tableAt(toml, 'build-system')['build-backend'] === 'maturin';
  return {
    name: textOf(project.name ?? poetry.name ?? flit['dist-name'] ?? flit.module) ?? (takesCrateName ? '' : undefined),
    version: textOf(project.version ?? poetry.version),
    license: textOf(project.license ?? poetry.license),
    dependencies: declared.map((each) => ({
      ...each,
      ...sources.find(({ name }) => name === each.name),
      scope: each.scope,
    })),
  };
}

function fromPoetry(table: unknown, scope: Dependency['scope']): Dependency[] {
  return Object.entries(tableAt(table))
    .filter(([name]) => name !== 'python')
    .map(([name, value]) => {
      const { version, git, rev } = tableAt(Array.isArray(value) ? value[0] : value);
      const url = textOf(git)?.concat(textOf(rev) ? `@${rev}` : '');
      const constraint = textOf(value) ?? url ?? textOf(version) ?? '';
      return { name: normalisePythonName(name), constraint, scope, ...pinOf(rev) };
    });
}

function fromSetupCfg(text: string): Declaration {
  const { metadata = {}, options = {}, 'options.extras_require': extras = {} } = readIni(text);
  const listed = (value: string | undefined, scope: Dependency['scope']): Dependency[] =>
    requirements(value?.split('\n') ?? [], scope);
  return {
    name: metadata.name,
    version: /^\d\S*$/.exec(metadata.version ?? '')?.[0],
    dependencies: [
      ...listed(options.install_requires, 'runtime'),
      ...listed(options.tests_require, 'development'),
      ...Object.entries(extras).flatMap(([extra, value]) => listed(value, scopeOfExtra(extra))),
    ],
  };
}

/** Reads literals, directly or through one variable. The script is never run. */
function fromSetupPy(source: string): Declaration {
  const text = source.replace(/(^|\s)#.*/g, '');
  const call = text.slice(Math.max(text.search(/\bsetup\s*\(/), 0));
  const assigned = (name: string, within: string): string => {
    const match = new RegExp(String.raw`\b${name}['"]?\s*[=:]\s*`).exec(within);
    return match ? within.slice(match.index + match[0].length) : '';
  };
  const strings = (keyword: string): string[] => {
    const value = assigned(keyword, call) || assigned(keyword, text);
    const variable = /^\w+(?=\s*[,)+])/.exec(value)?.[0];
    return stringsOfLiteral(variable ? assigned(variable, text) : value);
  };
  return {
    name: strings('name')[0] ?? (call.startsWith('setup') ? '' : undefined),
    version: strings('version').find((version) => /^\d/.test(version)),
    dependencies: [
      ...requirements(strings('install_requires'), 'runtime'),
      ...requirements([...strings('tests_require'), ...strings('extras_require')], 'development'),
    ],
  };
}

/** The strings of the Python literal that `code` begins with, less a dictionary's keys. */
function stringsOfLiteral(code: string): string[] {
  if (!/^['"[({]/.test(code)) return [];
  const strings: string[] = [];
  let depth = 0;
  for (const [token, , content, colon] of code.matchAll(/(['"])(.*?)\1(\s*:)?|[[\](){}]/g)) {
    if (content === undefined) depth += '[({'.includes(token) ? 1 : -1;
    else if (!colon) strings.push(content);
    if (depth === 0) break;
  }
  return strings;
}
