import { posix } from 'node:path';
import { looseJson, tableAt, textOf } from '../shared/loose.ts';
import {
  type Link,
  packageNames,
  pathInPackage,
  type Resolution,
  type Sources,
  type Target,
} from '../shared/resolution.ts';

const ENDINGS = [
  '',
  ...['.js', '.ts', '.mjs', '.cjs', '.tsx', '.jsx', '.mts', '.json'].flatMap((end) => [end, `/index${end}`]),
];

function scriptAt(code: Sources, path: string): string[] | undefined {
  const text = code.files.get(posix.join(path, 'package.json'));
  const { exports, main } = looseJson(text ?? '{}');
  const stem = posix.join(path, textOf(exports) ?? textOf(tableAt(exports)['.']) ?? textOf(main) ?? '');
  const file = [stem, stem.replace(/\.[cm]?js$/, '')]
    .flatMap((start) => ENDINGS.map((end) => posix.normalize(start + end)))
    .find((candidate) => code.files.has(candidate));
  if (file) return [file];
  // It may be built, or named by an export map.
  const root = looseJson(code.files.get('package.json') ?? '{}');
  const indirect = /(^|\/)(dist|build|out)(\/|$)/.test(stem) || root.exports || tableAt(root, 'scripts').build;
  return indirect || text ? undefined : [];
}

function resolve<S extends Sources>(module: string, file: string, repos: readonly S[]): Target<S> | undefined {
  const at = (code: S | undefined, path: string): Target<S> | undefined =>
    code && { code, files: scriptAt(code, path) };
  if (!/^[./]|^\{\}/.test(module)) {
    for (const code of repos) {
      const path = pathInPackage(code, 'npm', module);
      if (path !== undefined) return at(code, path);
    }
    return undefined;
  }
  const [from, ...siblings] = repos;
  const [name, ...rest] = posix.join(from?.repo ?? '', posix.dirname(file), module).split('/');
  const direct = at(
    repos.find(({ repo }) => repo === name),
    rest.join('/'),
  );
  if (direct && module.startsWith('.') && (direct.code !== from || direct.files?.length || !module.includes('..')))
    return direct;
  // An absolute path, or one that is put together at run time.
  const segments = module.split('/');
  const [sibling] = segments.flatMap((segment) => siblings.filter(({ repo }) => repo === segment));
  return at(sibling, segments.slice(segments.indexOf(sibling?.repo ?? '') + 1).join('/')) ?? direct;
}

const isEsModule = ({ target: { code, files } }: Link): boolean =>
  /^export\s/m.test(code.files.get(files?.[0] ?? '') ?? '');

export const resolution: Resolution = {
  namesOf: (code) => packageNames(code, 'npm'),
  resolve,
  grants: (link, name) => name === 'default' && !isEsModule(link),
  isOpen(link) {
    const { code, files = [] } = link.target;
    const hasDefault = files.some((file) => code.outline(file)?.exports.includes('default'));
    return hasDefault && (!isEsModule(link) || link.name === 'default');
  },
};
