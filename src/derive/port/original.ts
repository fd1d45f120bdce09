import path from 'node:path/posix';
import type { Recipes } from '../../build/recipes.ts';
import type { ManifestInput } from '../../instance/manifest.ts';
import { languageOfFile, mainLanguage } from '../../languages/index.ts';
import { commandLine, quote } from '../../sandbox/shell-words.ts';
import type { Sought } from '../copies.ts';
import { blocks, fenced } from '../markdown.ts';
import { Unsuitable } from '../outcome.ts';
import { installedOriginal, NO_SUITE, unchanged } from '../plan.ts';
import { readmeOf } from '../readme.ts';
import { codeFiles, countLines, type Source } from '../source.ts';
import { referenceOf } from '../spec/document.ts';
import { takeInventory } from '../spec/inventory.ts';
import { withoutLeaks } from '../spec/leaks.ts';
import type { Driver } from './drivers.ts';
import type { Target } from './targets.ts';

/** The library that is to be ported: how it is run, and what may be told of it. */
export interface Original {
  language: string;
  lines: number;
  readme: string;
  /** Its whole interface, for a model that writes drivers. */
  manual: string;
  manifest: ManifestInput;
  /** For a library that could be installed where the agent works. */
  installable?: Sought;
  /** The part of the interface that a driver calls. */
  calledBy(driver: Driver): { names: string[]; reference: string };
  /** Both run in a folder where the file `driver` holds its text. `run` gets the arguments as "$@". */
  commands(driver: Driver): { prepare: string; run: string };
}

type Particulars = Omit<Original, 'language' | 'lines'>;

const LONGEST_MANUAL = 100_000;
const PYTHON_ROOTS = ['src', 'lib'];
const HEADER = /\.h(pp)?$/;
const HAS_MAIN = /^(int\s+)?main\s*\(/m;
const NOT_CALLS = /^(main|if|for|while|switch|return|sizeof|defined)$/;

export async function readOriginal(source: Source, target: Target, recipes?: Recipes): Promise<Original> {
  const isProgram = (file: string): boolean => /\.c\w*$/.test(file) && HAS_MAIN.test(source.head.text(file) ?? '');
  const all = codeFiles(source.head.files, target.from);
  // A library's only file may hold a `main` that is compiled on request.
  const isSpare = all.some((file) => !isProgram(file) && !HEADER.test(file));
  const code = isSpare ? all.filter((file) => !isProgram(file)) : all;
  const language = mainLanguage(code);
  if (!language)
    throw new Unsuitable(`it has no source in ${target.from.join(' or ')}, which ${target.title} is ported from`);
  const found = language === 'python' ? await inPython(source, code, recipes) : inC(source, code, recipes);
  const manual = blocks(found.readme, found.manual).slice(0, LONGEST_MANUAL);
  return { ...found, language, manual, lines: countLines(source.head, code) };
}

/** With nothing to install, an image is all that it needs. */
function manifestOf(source: Source, image: string, needsInstall: boolean, recipes?: Recipes): ManifestInput {
  const { name, url, head } = source;
  const { prepare, setup, build, env } = unchanged(source, recipes).recipe;
  if (needsInstall || prepare || setup || build) return installedOriginal(source, recipes);
  const repos = { [name]: { url, commit: head.commit } };
  return { format: 1, id: name, kind: 'single', repos, suites: [NO_SUITE], environment: { image, env } };
}

function callsIn({ text }: Driver): Set<string> {
  return new Set(text.match(/\w+(?=\s*\()/g));
}

async function inPython(source: Source, code: readonly string[], recipes?: Recipes): Promise<Particulars> {
  const { head, name } = source;
  const inventory = await takeInventory({ head, code, tests: [], roots: PYTHON_ROOTS });
  const { modules } = inventory;
  const needs = head.packages.filter(({ ecosystem, dir }) => ecosystem === 'python' && dir === '');
  const hasDependencies = needs.some(({ dependencies }) => dependencies.some(({ scope }) => scope === 'runtime'));
  const roots = ['.', ...PYTHON_ROOTS].map((root) => `"$WORKSPACE"/${quote(path.join(name, root))}`);
  return {
    readme: withoutLeaks(readmeOf(head), inventory),
    manual: referenceOf(modules),
    installable: { ecosystem: 'python', head, code, roots: PYTHON_ROOTS },
    manifest: manifestOf(source, 'python:3.12-bookworm', hasDependencies, recipes),
    calledBy(driver) {
      const [calls, words] = [callsIn(driver), new Set(driver.text.match(/\w+/g))];
      const used = modules.map((module) => {
        const definitions = module.definitions.filter(({ name, owner = '' }) =>
          owner ? calls.has(name) || (name.startsWith('__') && words.has(owner)) : words.has(name),
        );
        return { ...module, definitions, exports: [] };
      });
      const names = used.flatMap(({ definitions }) => definitions.flatMap(({ name }) => (calls.has(name) ? name : [])));
      return { names: [...new Set(names)], reference: withoutLeaks(referenceOf(used), inventory) };
    },
    commands: () => ({ prepare: '', run: `PYTHONUTF8=1 PYTHONPATH=${roots.join(':')} python3 driver "$@"` }),
  };
}

function inC(source: Source, code: readonly string[], recipes?: Recipes): Particulars {
  const { head, name } = source;
  const headers = code.filter((file) => HEADER.test(file));
  const units = code.filter((file) => !headers.includes(file));
  const declarations = (headers.length > 0 ? headers : units).map((file) => head.text(file) ?? '').join('\n');
  const inRepo = (file: string): string => `"$WORKSPACE"/${quote(path.join(name, file))}`;
  const folders = new Set(['.', 'include', 'src', ...headers.map(path.dirname)]);
  const flags = ['-O1', '-w', ...[...folders].map((folder) => `-I${inRepo(folder)}`)].join(' ');
  const compiler = (language: string | undefined): string => (language === 'c' ? 'cc' : 'c++');
  const hasCpp = units.some((file) => languageOfFile(file) !== 'c');
  return {
    readme: readmeOf(head),
    manual: headers.map((file) => `${file}:\n${fenced(head.text(file) ?? '', 'c')}`).join('\n\n'),
    manifest: manifestOf(source, 'buildpack-deps:bookworm', false, recipes),
    calledBy(driver) {
      const found = [...callsIn(driver)].flatMap((call) => {
        const declaration = NOT_CALLS.test(call) ? undefined : declarationOf(call, declarations);
        return declaration ? [{ call, declaration }] : [];
      });
      const reference = fenced(found.map(({ declaration }) => declaration).join('\n\n'), 'c');
      return { names: found.map(({ call }) => call), reference };
    },
    // Through an archive, so that a file that is not needed may hold a `main`, or fail to compile.
    commands: ({ language }) => ({
      prepare: [
        ...units.map((file, at) => `${compiler(languageOfFile(file))} ${flags} -c ${inRepo(file)} -o ${at}.o`),
        `ar rc library.a $(ls | grep '\\.o$')`,
        `${compiler(hasCpp ? 'c++' : language)} ${flags} ${commandLine(['-x', language, 'driver', '-x', 'none'])} library.a -lm -o program`,
      ].join('\n'),
      run: './program "$@"',
    }),
  };
}

/** A function's prototype or a macro's head, with the comment above it, and never its body. */
export function declarationOf(name: string, text: string): string | undefined {
  const start = String.raw`^[ \t]*(?:#\s*define\s+|(?!return\b|else\b|do\b)\w[\w \t*&:<>,]*(?:\([\w \t*]*\))?(?:[ \t*&]|\n)[ \t*&]*)`;
  const found = new RegExp(String.raw`${start}${name}\s*\((?:[^()]|\([^()]*\))*\)`, 'm').exec(
    text.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, (comment) => comment.replace(/[^\n]/g, ' ')),
  );
  if (!found) return undefined;
  const above = text.slice(0, found.index).replace(/\r?\n$/, '');
  const comment = above.endsWith('*/')
    ? above.slice(above.lastIndexOf('/*'))
    : /(?:^|\n)((?:[ \t]*\/\/.*(?:\n|$))+)$/.exec(above.slice(-4000))?.[1];
  return [comment?.trim(), `${found[0].trim()};`].filter(Boolean).join('\n');
}
