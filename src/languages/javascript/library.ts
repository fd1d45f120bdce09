import path from 'node:path/posix';
import { commandLine, quote } from '../../common/shell-words.ts';
import type { RepoChange } from '../shared/ecosystem.ts';
import type { Library, LibraryRules } from '../shared/library.ts';
import { looseJson, textOf } from '../shared/loose.ts';
import { ImportGraph } from './ecosystem/imports.ts';

/** Keys that bear on neither loading, building nor testing. Any other may be some tool's settings. */
const OF_THE_PROJECT =
  /^(description|keywords|authors?|contributors|maintainers|licenses?|repository|homepage|bugs|funding|files|scripts|engines|packageManager|publishConfig|size-limit|prettier|eslintConfig|standard|xo|nyc|c8|husky|lint-staged)$/;
const NPM_SETTINGS =
  /^(tsconfig[\w.-]*\.json|\.(babel|swc)rc(\.\w+)?|(babel|build|rollup|tsup|tsdown|vite|webpack)\.config\.\w+)$/;

export const library: LibraryRules = {
  manifest: 'package.json',
  start,
  mayRunUnbuilt: true,
  description: (head) => textOf(looseJson(head.text('package.json') ?? '').description),
  givenFiles,
  loadedFiles({ head, code }) {
    const graph = new ImportGraph(head);
    return code.flatMap((file) => graph.of(file).files);
  },
  moduleOf: ({ file, outline: { definitions, exports } }) => ({
    name: file,
    definitions,
    exports: exports.filter((name) => !/^[*_]/.test(name)),
  }),
  resolver,
  copies: ({ head, code }) => ({
    places:
      '"$(dirname "$(readlink -f "$(command -v node)")")/../lib/node_modules" /usr/lib/node_modules /usr/share/nodejs',
    patterns: head.packages
      .filter(({ name, dir }) => name && code.some((file) => file.startsWith(dir)))
      .flatMap(({ name }) => [`*/node_modules/${name}/package.json`, `*/nodejs/${name}/package.json`]),
  }),
};

/** npm installs from manifests, so they are there for as long as setup runs. */
function start({ head, solution }: RepoChange): ReturnType<LibraryRules['start']> {
  const files = solution.filter((file) => /(^|\/)package\.json$/.test(file));
  const writes = files.map(
    (file) =>
      `mkdir -p "$(dirname ${quote(`./${file}`)})"\nprintf %s ${quote(head.text(file) ?? '')} >${quote(`./${file}`)}`,
  );
  const text = (file: string): string | undefined => (files.includes(file) ? head.text(file) : undefined);
  const packages = head.packages.filter(({ dir }) => dir === '' || files.some((file) => file.startsWith(`${dir}/`)));
  return {
    // Without a tag no installed release passes for one from before the task, which would be allowed to stay.
    base: { ...head, files, text, packages, tag: undefined },
    prepare: writes.join('\n'),
    setup: commandLine(['rm', '-f', '--', ...files, 'package-lock.json']),
  };
}

function givenFiles({ head }: Library, solution: readonly string[]): Map<string, string> {
  const manifest = looseJson(head.text('package.json') ?? '');
  const shown = Object.fromEntries(Object.entries(manifest).filter(([key]) => !OF_THE_PROJECT.test(key)));
  const settings = solution.filter((file) => NPM_SETTINGS.test(file));
  return new Map([
    ['package.json', `${JSON.stringify(shown, null, 2)}\n`],
    ...settings.map((file): [string, string] => [file, head.text(file) ?? '']),
  ]);
}

function resolver({ head, tests }: Library): ReturnType<LibraryRules['resolver']> {
  const graph = new ImportGraph(head);
  const [ofTests, packages] = [new Set(tests), head.packages.filter(({ name }) => name)];
  return (file, { module }) => {
    if (packages.some(({ name }) => `${module}/`.startsWith(`${name}/`))) return { module };
    if (!module.startsWith('.')) return undefined;
    const target = path.join(path.dirname(file), module).replace(/^\.\/?$|\/$/, '');
    if (target.startsWith('..') || target.includes('node_modules')) return undefined;
    // What is not tracked is made by the build, and the tests still name it.
    const found = graph.resolve(target) ?? (target || 'package.json');
    return ofTests.has(found) ? undefined : { module: found };
  };
}
