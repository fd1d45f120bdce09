import path from 'node:path/posix';
import { commandLine, quote } from '../../../common/shell-words.ts';
import type { Suite } from '../../../instance/manifest.ts';
import type { Change } from '../../shared/ecosystem.ts';
import { listedFiles } from '../../shared/listed.ts';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';
import { nearbySpecs, type Specs } from './ginkgo.ts';
import { importsIn, isGoSource, isGoTest, packageOf, provides, sourcesOf, tagsOf, testsIn } from './source.ts';
import { lacksManifest } from './undeclared.ts';

/** A package with more tests than this can take an hour, so only those closest to the change are run. */
const MAX_TESTS = 120;
/** A server's own tests each start one, and wait on it. */
const MAX_TESTS_OF_A_SERVER = 10;
/** A change that renames a helper can edit hundreds of them. */
const MAX_CHANGED_TESTS_OF_A_SERVER = 25;
const MAX_IMPORTERS = 3;
/** lockstep-go-test puts a file of its own in place of this word, and reports each spec in it as a subtest. */
const SPECS_REPORT = 'SPECS';
/** What each package adds to the suite's time limit. */
export const SECONDS_PER_PACKAGE = 300;

/** One `go test`. */
export interface Run {
  package: string;
  tags: string[];
  /** Undefined for all. */
  tests: string[] | undefined;
  specs?: Specs | undefined;
}

/** The changed packages, those whose test data changed, and a few that import a changed one; or those of the listed tests. */
export function runsOf(module: Module, changed: readonly Module[], which: Change['tests']): Run[] {
  const byPackage = new Map<string, string[]>();
  for (const file of sourcesOf(module))
    byPackage.set(packageOf(file), [...(byPackage.get(packageOf(file)) ?? []), file]);
  const tested = [...byPackage].filter(([, files]) => files.some(isGoTest));
  const { solution, tests } = module.repo;
  const edited = filesIn(module, [...tests, ...solution.filter(isGoSource)]);
  const nearest = (file: string): string =>
    byPackage.has(packageOf(file)) || !file.includes('/') ? packageOf(file) : nearest(path.dirname(file));
  const direct = new Set(edited.map(nearest));
  const changedImports = new Set(changed.flatMap(changedPackagesOf));
  // Without a go.mod, what further packages need can only be guessed.
  const isGuessed = lacksManifest(module) && tested.some(([name]) => direct.has(name));
  const importers = tested
    .filter(([name, files]) => !direct.has(name) && importsIn(module, files).some((each) => changedImports.has(each)))
    .filter(([, files]) => testNames(module, files).length <= MAX_TESTS)
    .slice(0, module.repo.served || module.repo.isClient || isGuessed ? 0 : MAX_IMPORTERS);
  const listed = new Set(filesIn(module, listedFiles(module.repo)).map(packageOf));
  const isClose = (entry: [string, string[]]): boolean => direct.has(entry[0]) || importers.includes(entry);
  return tested
    .filter((entry) => (listed.size > 0 ? listed.has(entry[0]) : which === 'all' || isClose(entry)))
    .map(([name, files]) => ({
      package: name,
      tags: [...new Set(files.filter((file) => edited.includes(file)).flatMap((file) => tagsOf(textIn(module, file))))],
      ...(which === 'all' || listed.size > 0 ? { tests: undefined } : choiceOf(module, files, edited)),
    }));
}

/** Some of a client's specs need a later server than that of the change, and would fail all the others. */
function choiceOf(module: Module, files: readonly string[], edited: readonly string[]): Pick<Run, 'tests' | 'specs'> {
  const specs = module.repo.isClient ? nearbySpecs(module, files, edited) : undefined;
  if (!specs) return { tests: closestTests(module, files, edited) };
  const changed = files.filter((file) => edited.includes(file));
  return { tests: [...new Set([...specs.tests, ...testNames(module, changed)])], specs };
}

function changedPackagesOf(module: Module): string[] {
  const files = filesIn(module, [...module.repo.solution, ...module.repo.tests]);
  return files
    .filter((file) => isGoSource(file) && !isGoTest(file))
    .map((file) => path.join(module.name, packageOf(file)));
}

function testNames(module: Module, files: readonly string[]): string[] {
  return files.filter(isGoTest).flatMap((file) => [...testsIn(textIn(module, file)).keys()]);
}

/** The new and changed tests, and then their neighbours, up to the limit. */
function closestTests(module: Module, files: readonly string[], edited: readonly string[]): string[] | undefined {
  const all = testNames(module, files);
  if (all.length <= MAX_TESTS) return undefined;
  const changedFiles = files.filter((file) => isGoTest(file) && edited.includes(file));
  const changes = changedFiles.flatMap((file) => {
    const before = testsIn(textIn(module, file, 'base'));
    return [...testsIn(textIn(module, file))]
      .filter(([name, body]) => before.get(name) !== body)
      .map(([name, body]) => ({ name, growth: body.length - (before.get(name)?.length ?? 0) }));
  });
  if (module.repo.served && changes.length > MAX_CHANGED_TESTS_OF_A_SERVER) {
    const mostGrown = changes.toSorted((a, b) => b.growth - a.growth).slice(0, MAX_CHANGED_TESTS_OF_A_SERVER);
    return mostGrown.map(({ name }) => name);
  }
  const changed = changes.map(({ name }) => name);
  const namesakes = files.filter((file) => edited.includes(file.replace(/_test\.go$/, '.go')));
  const near = [...new Set([...changed, ...testNames(module, [...changedFiles, ...namesakes])])];
  const most = module.repo.served ? MAX_TESTS_OF_A_SERVER : MAX_TESTS;
  return (near.length > 0 ? near : all).slice(0, Math.max(most, changed.length));
}

/**
 * What the change requires for its tests alone, as MODULE@VERSION. Every cell gets it: go.mod is part of the
 * solution, and nobody could know that the hidden tests import these.
 */
export function testRequirements(module: Module, siblings: readonly string[]): string[] {
  const byTests = importsIn(
    module,
    sourcesOf(module).filter((file) => isGoTest(file)),
  );
  const byCode = importsIn(
    module,
    sourcesOf(module, 'base').filter((file) => !isGoTest(file)),
    'base',
  );
  const before = new Map(module.before?.dependencies.map(({ name, constraint }) => [name, constraint]));
  return module.dependencies
    .filter(({ name, constraint }) => before.get(name) !== constraint && !siblings.includes(name))
    .filter(({ name }) => byTests.some((each) => provides(name, each)) && !byCode.some((each) => provides(name, each)))
    .map(({ name, constraint }) => `${name}@${constraint}`);
}

/** Each package has a `go test` of its own: before Go 1.24, one import that is missing stops them all. */
export function suiteOf(module: Module, runs: readonly Run[], required: readonly string[]): Suite {
  const call = (run: Run): string =>
    commandLine([
      'lockstep-go-test',
      path.join(module.name, run.package),
      ...(run.tags.length > 0 ? ['-tags', run.tags.join(',')] : []),
      ...(run.tests ? ['-run', `^(${run.tests.join('|')})$`] : []),
      ...(run.specs ? [...run.specs.flags, SPECS_REPORT] : []),
      run.package,
    ]);
  const script = [
    ...(required.length > 0 ? [`export LOCKSTEP_GO_REQUIRE=${quote(required.join(' '))}`] : []),
    'exec >>"$REPORT"',
    ...runs.map(call),
  ];
  return { name: module.path, dir: module.path, run: `${script.join('\n')}\n`, format: 'go' };
}
