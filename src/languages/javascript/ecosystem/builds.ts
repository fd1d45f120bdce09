import path from 'node:path';
import { commandLine, quote } from '../../../common/shell-words.ts';
import { tableAt, textOf } from '../../shared/loose.ts';
import { upstreamFirst } from '../../shared/order.ts';
import type { ImportGraph } from './imports.ts';
import { RUNNERS } from './invocation.ts';
import { programIndex, type Step, stepsOf } from './scripts.ts';
import { inside, isUnder, needOf, rootOf, type Unit } from './units.ts';

const BUILD_SCRIPTS = ['build', 'compile', 'prepack', 'prepare', 'prepublishOnly', 'prepublish', 'pretest', 'test'];
const ONLY_CHECKS =
  /^((semi|ts-)?standard|eslint|tslint|xo|biome|prettier|remark|type-coverage|tsd|dtslint|attw|publint|size-limit|typedoc|jsdoc|husky|git|nyc|c8|karma)$/;
const OUTPUT_FOLDER = /^(dist|build|out)\//;

interface Context {
  graph: ImportGraph;
  /** The packages whose tests load something that is not tracked. */
  testedBuilt: ReadonlySet<Unit>;
  notes: string[];
}

/** Builds the packages of one repository that are loaded from generated files. One failure does not stop the rest. */
export function buildScript(units: readonly Unit[], context: Context): string {
  const wanted = upstreamFirst(units, needOf).filter((unit) => needsBuild(unit, context));
  // A package with no build of its own may be built from the root.
  const builders = new Set(wanted.map((unit) => (buildSteps(unit).length > 0 ? unit : rootOf(unit, units))));
  const scripts = [...builders].flatMap((unit) => {
    if (buildSteps(unit).length > 0) return [scriptOf(unit, context.graph)];
    if (untrackedEntries(unit, context.graph).length > 0) {
      context.notes.push(`${unit.path}: its entry point is not tracked, and no script was found that builds it`);
    }
    return [];
  });
  if (scripts.length <= 1) return scripts.join('');
  return `set +e\nfailed=0\n${scripts.map((script) => `(\nset -e\n${script}\n)\n[ $? = 0 ] || failed=1\n`).join('')}exit $failed`;
}

function entryPoints({ manifest }: Unit): string[] {
  const leaves = (value: unknown): string[] => {
    if (typeof value === 'string') return [value];
    const branches = Array.isArray(value)
      ? value
      : Object.entries(tableAt(value)).flatMap(([key, each]) => (key === 'browser' ? [] : [each]));
    return branches.flatMap(leaves);
  };
  const entries = leaves([manifest.main, manifest.exports, manifest.bin]).filter(
    (entry) => !/\.d\.[cm]?ts$/.test(entry),
  );
  return entries.map((entry) => inside('', entry)).filter((entry) => entry !== '' && !/^(\.\.|\/)/.test(entry));
}

function untrackedEntries(unit: Unit, graph: ImportGraph): string[] {
  return entryPoints(unit).filter((entry) => {
    const [prefix = '', wildcard] = inside(unit.dir, entry).split('*');
    if (wildcard !== undefined) return !unit.repo.head.files.some((file) => file.startsWith(prefix));
    const found = graph.resolve(prefix);
    // TypeScript that is compiled in place stands in for its output only in imports.
    return found === undefined || (/\.[cm]?tsx?$/.test(found) && found !== prefix);
  });
}

/** Committed output is built again too, since it is often brought up to date only for a release. */
function needsBuild(unit: Unit, { graph, testedBuilt }: Context): boolean {
  const isGenerated =
    untrackedEntries(unit, graph).length > 0 || entryPoints(unit).some((entry) => OUTPUT_FOLDER.test(entry));
  return isGenerated || testedBuilt.has(unit);
}

function buildSteps(unit: Unit, manifest = unit.manifest): string[] {
  const runs = ({ words }: Step, wanted: (program: string) => boolean): boolean => programIndex(words, wanted) >= 0;
  const isCompiler = (step: Step): boolean =>
    runs(step, (program) => /^(tsc|babel|rollup|tsup|esbuild)$/.test(program));
  const builds = (step: Step): boolean =>
    !runs(step, (program) => ONLY_CHECKS.test(program) || RUNNERS.has(program)) && !step.words.includes('--noEmit');
  for (const name of BUILD_SCRIPTS) {
    const steps = stepsOf(manifest, name).filter((step) => builds(step) && (name !== 'test' || isCompiler(step)));
    if (steps.length > 0)
      return steps.map((step) => (runs(step, (program) => program === 'tsc') ? tolerant(step) : step.text));
  }
  return compilerOption(unit, 'outDir') ? [tolerant({ text: 'tsc', words: ['tsc'] })] : [];
}

/**
 * With status 2, tsc has reported type errors and still written its output. The tests decide, so the libraries' types need
 * no check, which is most of its work. A build of several projects takes no such option.
 */
function tolerant({ text, words }: Pick<Step, 'text' | 'words'>): string {
  const isPlain = words[0] === 'tsc' && !words.some((word) => word === '-b' || word === '--build');
  return `${isPlain ? text.replace(/\btsc\b/, 'tsc --skipLibCheck') : text} || [ $? = 2 ]`;
}

function scriptOf(unit: Unit, graph: ImportGraph): string {
  const bins = [...new Set([unit.path, unit.repo.name])].map(
    (dir) => `"$WORKSPACE"/${quote(`${dir}/node_modules/.bin`)}`,
  );
  const isTracked = (dir: string): boolean =>
    [...unit.repo.base.files, ...unit.repo.head.files].some((file) => isUnder(inside(unit.dir, dir), file));
  const outputs = untrackedEntries(unit, graph).flatMap((entry) => /^([^/*]+)\//.exec(entry)?.[1] ?? []);
  const stale = [...new Set(outputs)].filter((dir) => dir !== 'node_modules' && !isTracked(dir));
  const [before, after] = [buildSteps(unit, unit.base), buildSteps(unit)];
  const chain = (steps: readonly string[]): string => `(${steps.map((step) => `{ ${step}; }`).join(' && ')})`;
  const isSame = before.length === 0 || before.join() === after.join();
  return [
    ...(unit.dir ? [`cd ${quote(unit.dir)} || exit 0`] : []),
    `export PATH=${bins.join(':')}:"$PATH"`,
    ...(stale.length > 0 ? [commandLine(['rm', '-rf', '--', ...stale])] : []),
    // Where the change alters the build, the new one may not work without it.
    ...(isSame ? after : [`${chain(after)} || ${chain(before)}`]),
  ].join('\n');
}

/** By pattern, since a tsconfig.json may hold comments. */
function compilerOption({ repo, dir }: Unit, name: string): string | undefined {
  const text = repo.head.text(inside(dir, 'tsconfig.json')) ?? '';
  return textOf(new RegExp(`^[^/\\n]*"${name}"\\s*:\\s*"([^"]*)"`, 'm').exec(text)?.[1]);
}

/** Where tsc writes a file of the package. */
export function compiledPath(unit: Unit, file: string): string {
  const outDir = compilerOption(unit, 'outDir');
  if (outDir === undefined || !/\.[cm]?tsx?$/.test(file)) return file;
  const rootDir = compilerOption(unit, 'rootDir') ?? (file.startsWith('src/') ? 'src' : '.');
  return inside(outDir, path.posix.relative(inside('/', rootDir) || '/', `/${file}`)).replace(
    /\.([cm]?)tsx?$/,
    '.$1js',
  );
}
