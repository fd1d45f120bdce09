import path from 'node:path';
import { listsEveryFile } from '../../shared/listed.ts';
import { importsOf, moduleName, sourceRoots } from './modules.ts';
import type { Project } from './project.ts';
import { testModules } from './pytest.ts';

/** Of the test files that the change did not touch. Nearly every test reaches the core of a library somehow. */
const MAX_FILES = 6;
const MAX_BYTES = 100_000;
/** A name that more tests mention says nothing about who reads a fixture. */
const MAX_READERS = 10;

/** What a change did to the source of all projects. */
export interface Footprint {
  modules: Set<string>;
  /** Those, and all that import them. */
  reached: Set<string>;
  /** The functions and classes whose text changed. */
  symbols: Set<string>;
}

export function footprintOf(projects: readonly Project[]): Footprint {
  const importers = new Map<string, string[]>();
  const modules = new Set<string>();
  const symbols = new Set<string>();
  for (const { base, head, solution } of projects) {
    const roots = sourceRoots(head);
    for (const file of head.files) {
      const name = moduleName(file, roots);
      if (!name) continue;
      const parent = moduleName(path.posix.join(path.posix.dirname(file), '__init__.py'), roots);
      for (const imported of new Set(importsOf(head, head.text(file) ?? '', parent))) {
        importers
          .set(imported, importers.get(imported) ?? [])
          .get(imported)
          ?.push(name);
      }
    }
    for (const file of solution) {
      const name = moduleName(file, roots);
      if (!name) continue;
      modules.add(name);
      for (const symbol of changedSymbols(base.text(file) ?? '', head.text(file) ?? '')) symbols.add(symbol);
    }
  }
  const reached = new Set(modules);
  for (const name of reached) for (const importer of importers.get(name) ?? []) reached.add(importer);
  return { modules, reached, symbols };
}

function changedSymbols(before: string, after: string): string[] {
  const definitions = (source: string): Set<string> =>
    new Set(source.split(/^[ \t]*(?:async def|def|class) +/m).slice(1));
  const [old, now] = [definitions(before), definitions(after)];
  const changed = [...old, ...now].filter((body) => !old.has(body) || !now.has(body));
  return changed.flatMap((body) => /^(?!__)\w{4,}/.exec(body)?.[0] ?? []);
}

/** The changed test files, those that read a changed fixture, and then the closest of those that reach changed source. */
export function relatedTests(project: Project, footprint: Footprint): { files: string[]; leftOut: number } {
  const all = testModules(project);
  const text = (file: string): string => project.head.text(file) ?? '';
  const support = project.tests.filter((file) => !all.includes(file));
  const certain = new Set([
    ...all.filter((file) => project.tests.includes(file)),
    ...support.flatMap((fixture) => readersOf(fixture, all, text)),
  ]);
  if (listsEveryFile(project.repo)) return { files: [...certain].sort(), leftOut: 0 };
  const most = project.repo.isClient && certain.size > 0 ? 0 : MAX_FILES;
  const ranked = all
    .filter((file) => !certain.has(file))
    .map((file) => ({ file, closeness: closeness(file, project, footprint) }))
    .filter((each) => each.closeness > 0)
    .sort((a, b) => b.closeness - a.closeness);
  const chosen: string[] = [];
  let bytes = 0;
  for (const { file } of ranked) {
    if (chosen.length === most || (chosen.length > 0 && bytes + text(file).length > MAX_BYTES)) continue;
    bytes += text(file).length;
    chosen.push(file);
  }
  return { files: [...certain, ...chosen].sort(), leftOut: ranked.length - chosen.length };
}

/** By the most telling name that any test mentions: the file's own, or else that of a folder around it. */
function readersOf(fixture: string, tests: readonly string[], text: (file: string) => string): string[] {
  const { base, name, dir } = path.posix.parse(fixture);
  if (dir === '' || base === 'conftest.py' || base === '__init__.py') return [];
  const folders = dir.split('/').slice(1).reverse();
  const clues = [...(base.endsWith('.py') ? [] : [base]), name, ...folders];
  for (const clue of clues) {
    const mention = new RegExp(String.raw`(?<![\w-])${clue.replace(/\W/g, '\\$&')}(?![\w-])`);
    const readers = tests.filter((file) => path.posix.parse(file).name === clue || mention.test(text(file)));
    if (readers.length > 0) return readers.length > MAX_READERS ? [] : readers;
  }
  return [];
}

function closeness(file: string, { head, solution, tests, repo }: Project, footprint: Footprint): number {
  const source = head.text(file) ?? '';
  const folder = path.posix.dirname(file);
  const imports = importsOf(head, source, folder.replaceAll('/', '.'));
  const subject = path.posix.parse(file).name.replace(/^tests?_|_tests?$/, '');
  const isNamesake = (changed: string): boolean => {
    const { name, dir } = path.posix.parse(changed);
    return [name, path.posix.basename(dir)].some((part) => part.replace(/^_+/, '') === subject);
  };
  const words = new Set(source.match(/\w{4,}/g));
  // Fixtures from conftest.py reach the source with no import, and compiled code or data has none to follow.
  const indirect =
    (solution.length > 0 && imports.length === 0) ||
    repo.solution.some((changed) => /\.(rs|c|cc|cpp|h|pyx)$/.test(changed)) ||
    tests.some(
      (changed) => changed.endsWith('conftest.py') && file.startsWith(changed.slice(0, -'conftest.py'.length)),
    );
  const mentions = [...footprint.symbols].filter((symbol) => words.has(symbol)).length;
  return (
    (solution.some(isNamesake) ? 8 : 0) +
    2 * Math.min(mentions, 3) +
    (imports.some((name) => footprint.modules.has(name)) ? 3 : 0) +
    (indirect || imports.some((name) => footprint.reached.has(name)) ? 1 : 0)
  );
}
