import { posix } from 'node:path';
import { remember } from '../common/memory.ts';
import { languageOfFile } from '../languages/index.ts';
import type { Import } from '../languages/shared/facts.ts';
import { type Codebase, siblingsOf, type Workspace } from './codebase.ts';

/** What an import reaches. */
export interface Target {
  code: Codebase;
  /** The files that make up the module. Empty when there is no such module, undefined when we cannot tell. */
  files?: string[];
}

const MANIFEST_NAMES: [RegExp, RegExp][] = [
  [/(^|\/)package\.json$/, /"name"\s*:\s*"([^"]+)"/],
  [/(^|\/)go\.mod$/, /^module\s+"?([^\s"]+)/m],
  [/(^|\/)Cargo\.toml$/, /^name\s*=\s*"([^"]+)"/m],
];

/** The names by which others import this repository's packages, each with its folder. */
function packagesOf(code: Codebase): [name: string, dir: string][] {
  return remember(code, 'packages', () => {
    const declared = [...code.files].flatMap(([file, text]): [string, string][] => {
      const name = MANIFEST_NAMES.find(([manifest]) => manifest.test(file))?.[1].exec(text)?.[1];
      return name ? [[file.endsWith('.toml') ? name.replaceAll('-', '_') : name, posix.dirname(file)]] : [];
    });
    return [...declared.sort(([a], [b]) => b.length - a.length), [code.repo, '.']];
  });
}

function withinPackage(code: Codebase, module: string): string | undefined {
  const found = packagesOf(code).find(([name]) => module === name || module.startsWith(`${name}/`));
  return found && posix.join(found[1], module.slice(found[0].length));
}

const SCRIPT_ENDINGS = [
  '',
  ...['.js', '.ts', '.mjs', '.cjs', '.tsx', '.jsx', '.mts', '.json'].flatMap((end) => [end, `/index${end}`]),
];

function scriptAt(code: Codebase, path: string): string[] | undefined {
  const manifest = code.files.get(posix.join(path, 'package.json'));
  const entry =
    /"(?:exports|\.)"\s*:\s*"([^"]+)"/.exec(manifest ?? '') ?? /"main"\s*:\s*"([^"]+)"/.exec(manifest ?? '');
  const stem = posix.join(path, entry?.[1] ?? '');
  const candidates = [stem, stem.replace(/\.[cm]?js$/, '')].flatMap((start) =>
    SCRIPT_ENDINGS.map((end) => posix.normalize(start + end)),
  );
  const file = candidates.find((candidate) => code.files.has(candidate));
  if (file) return [file];
  // It may be built, or named by an export map.
  const indirect =
    /(^|\/)(dist|build|out)(\/|$)/.test(stem) || /"(exports|build)"/.test(code.files.get('package.json') ?? '');
  return indirect || manifest ? undefined : [];
}

function resolveScript(workspace: Workspace, from: Codebase, file: string, module: string): Target | undefined {
  if (!/^[./]|^\{\}/.test(module)) {
    for (const code of [from, ...siblingsOf(workspace, from.repo)]) {
      const path = withinPackage(code, module);
      if (path !== undefined) return { code, files: scriptAt(code, path) };
    }
    return undefined;
  }
  const [repo = '', ...rest] = posix.join(from.repo, posix.dirname(file), module).split('/');
  const reached = workspace.get(repo);
  const direct = reached && { code: reached, files: scriptAt(reached, rest.join('/')) };
  if (direct && module.startsWith('.') && (reached !== from || direct.files?.length || !module.includes('..')))
    return direct;
  // An absolute path, or one that is put together at run time.
  const segments = module.split('/');
  const index = segments.findIndex((segment) => workspace.has(segment) && segment !== from.repo);
  const code = workspace.get(segments[index] ?? '');
  return code ? { code, files: scriptAt(code, segments.slice(index + 1).join('/')) } : direct;
}

function pythonModules(code: Codebase): Map<string, string> {
  return remember(code, 'python', () => {
    const modules = new Map<string, string>();
    for (const file of code.files.keys()) {
      if (!file.endsWith('.py')) continue;
      const dotted = file.replace(/(^|\/)__init__\.py$|\.py$/, '').replaceAll('/', '.');
      for (const name of [dotted, dotted.replace(/^(.*\.)?(src|lib|python)\./, ''), `${code.repo}.${dotted}`]) {
        modules.set(name.replace(/\.$/, ''), file);
      }
    }
    return modules;
  });
}

function resolvePython(workspace: Workspace, from: Codebase, module: string): Target | undefined {
  if (module.startsWith('.')) return { code: from };
  const all = [from, ...siblingsOf(workspace, from.repo)];
  for (const code of all) {
    const file = pythonModules(code).get(module);
    if (file) return { code, files: [file] };
  }
  const under = (code: Codebase, prefix: string): boolean =>
    [...pythonModules(code).keys()].some((name) => `${name}.`.startsWith(`${prefix}.`));
  const namespace = all.find((code) => under(code, module));
  if (namespace) return { code: namespace };
  const code = all.find((one) => under(one, module.split('.')[0] ?? ''));
  return code && { code, files: [] };
}

function inFolder(code: Codebase, wanted: (dir: string) => boolean, extension: string): string[] {
  return [...code.files.keys()].filter((file) => file.endsWith(extension) && wanted(posix.dirname(file)));
}

function resolveCompiled(code: Codebase, language: string | undefined, module: string): Target | undefined {
  if (language === 'rust') return withinPackage(code, module.split('::')[0] ?? '') === undefined ? undefined : { code };
  if (language === 'go') {
    const path = withinPackage(code, module);
    return path === undefined ? undefined : { code, files: inFolder(code, (dir) => dir === path, '.go') };
  }
  const folder = module.replace(/\.[A-Z].*/, '').replaceAll('.', '/');
  return inFolder(code, (dir) => `/${dir}`.endsWith(`/${folder}`), '.java').length > 0 ? { code } : undefined;
}

/** Undefined for a module of the platform or of a third party. */
export function resolveModule(workspace: Workspace, from: Codebase, file: string, module: string): Target | undefined {
  const language = languageOfFile(file);
  if (language === 'python') return resolvePython(workspace, from, module);
  if (language === 'javascript' || language === 'typescript') return resolveScript(workspace, from, file, module);
  return [from, ...siblingsOf(workspace, from.repo)]
    .map((code) => resolveCompiled(code, language, module))
    .find(Boolean);
}

export interface Link extends Import {
  target: Target;
}

/** What a file imports from sibling repositories. */
export function linksOf(workspace: Workspace, from: Codebase, file: string): Link[] {
  return remember(workspace, `links ${from.repo}/${file}`, () => {
    const outline = from.outline(file);
    // Rust names a crate wherever it likes, without importing it.
    const paths = file.endsWith('.rs') ? (outline?.uses ?? []) : [];
    const crates = new Map(
      paths.flatMap(({ receiver = '', line }) =>
        from.lineAt({ file, line }).includes(`${receiver}::`) && /^\w+$/.test(receiver) ? [[receiver, line]] : [],
      ),
    );
    const implied = [...crates].map(([module, line]): Import => ({ module, local: module, line }));
    return [...(outline?.imports ?? []), ...implied].flatMap((one) => {
      const asModule =
        file.endsWith('.py') && one.name
          ? resolveModule(workspace, from, file, `${one.module}.${one.name}`)
          : undefined;
      if (asModule?.files?.length) return asModule.code === from ? [] : [{ ...one, name: undefined, target: asModule }];
      const target = resolveModule(workspace, from, file, one.module);
      return target && target.code !== from ? [{ ...one, target }] : [];
    });
  });
}

/** The files that import from a sibling. */
export function linkedFiles(workspace: Workspace, from: Codebase): string[] {
  return remember(workspace, `linked ${from.repo}`, () => {
    const hints = siblingsOf(workspace, from.repo).flatMap((code) => [
      ...packagesOf(code).map(([name]) => name),
      ...[...pythonModules(code).keys()].map((name) => name.split('.')[0] ?? ''),
      ...[...code.files.keys()].flatMap((file) =>
        file.endsWith('.java') ? [`.${posix.basename(posix.dirname(file))}.`] : [],
      ),
    ]);
    const files = new Set([...new Set(hints)].flatMap((hint) => from.mentioning(hint)));
    return [...files].filter((file) => linksOf(workspace, from, file).length > 0);
  });
}

export function imports(workspace: Workspace, user: Codebase, provider: Codebase): boolean {
  return linkedFiles(workspace, user).some((file) =>
    linksOf(workspace, user, file).some(({ target }) => target.code === provider),
  );
}
