import path from 'node:path/posix';
import { commandLine, quote } from '../../../common/shell-words.ts';
import type { Suite } from '../../../instance/manifest.ts';
import type { Change } from '../../shared/ecosystem.ts';
import { tableAt, textOf } from '../../shared/loose.ts';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';
import { rustTestNames, withoutRustTests } from '../inline-tests.ts';
import { manifestOf, testTargetsIn } from './crates.ts';
import { isRustTest } from './split.ts';

/** Each integration test is a program to compile and link in every cell. */
const MAX_RELATED = 3;
/** What each test binary adds to the suite's time limit. */
export const SECONDS_PER_TARGET = 300;

/** One test binary. Documentation tests are part of the solution, so they are run only where a row lists one. */
export interface TestTarget {
  /** Empty for unit tests. */
  name: string;
  flags: string[];
  /** Its root file, relative to the crate. */
  file: string;
}

function integrationTests(crate: Module): TestTarget[] {
  const files = filesIn(crate, crate.repo.head.files);
  const manifest = manifestOf(crate);
  const found = new Map<string, string>();
  for (const file of files) {
    const name = /^tests\/([^/]+)(\.rs|\/main\.rs)$/.exec(file)?.[1];
    if (name && tableAt(manifest, 'package').autotests !== false) found.set(file, name);
  }
  for (const target of testTargetsIn(manifest)) {
    const name = String(target.name);
    const file = path.normalize(
      textOf(target.path) ?? [`tests/${name}/main.rs`].find((each) => files.includes(each)) ?? `tests/${name}.rs`,
    );
    // Without the usual harness, its output names no tests.
    if (target.harness === false) found.delete(file);
    else found.set(file, name);
  }
  return [...found].map(([file, name]) => ({ name, flags: ['--test', name], file }));
}

function unitTests(crate: Module): TestTarget[] {
  const files = filesIn(crate, crate.repo.head.files);
  const manifest = manifestOf(crate);
  const sources = files.filter((file) => file.endsWith('.rs') && !/^(tests|examples|benches)\//.test(file));
  const hasTests = (text: string): boolean => rustTestNames(text).length > 0 || /^\s*#\[cfg\(test\)/m.test(text);
  if (!sources.some((file) => hasTests(textIn(crate, file)))) return [];
  const hasProgram = manifest.bin !== undefined || files.some((file) => /^src\/(main\.rs|bin\/)/.test(file));
  return [
    ...(manifest.lib || files.includes('src/lib.rs') ? [{ name: '', flags: ['--lib'], file: 'src/lib.rs' }] : []),
    ...(hasProgram ? [{ name: '', flags: ['--bins'], file: 'src/main.rs' }] : []),
  ];
}

/** Cargo names one `FILE - ITEM (line N)`. */
function listedDocTests(crate: Module): TestTarget[] {
  const isListed = crate.repo.listed?.some(
    ({ title, files }) => title.startsWith('- ') && filesIn(crate, files).length > 0,
  );
  return isListed ? [{ name: '', flags: ['--doc'], file: 'src/lib.rs' }] : [];
}

/** Unit tests, changed integration tests, the users of a changed helper or fixture, and the changed source's namesakes. */
export function testTargetsOf(crate: Module, which: Change['tests']): TestTarget[] {
  const all = integrationTests(crate);
  const inSource = [...unitTests(crate), ...listedDocTests(crate)];
  if (which === 'all') return [...inSource, ...all];
  const changed = filesIn(crate, crate.repo.tests).filter((file) => !file.startsWith('src/'));
  const owns = ({ file }: TestTarget, other: string): boolean =>
    other === file || (file.endsWith('/main.rs') && other.startsWith(`${path.dirname(file)}/`));
  const direct = all.filter((target) => changed.some((file) => owns(target, file)));
  const words = (file: string): string[] =>
    file
      .replace(/\.\w+$/, '')
      .split('/')
      .slice(1);
  const support = changed.filter((file) => !direct.some((target) => owns(target, file))).flatMap(words);
  const stems = filesIn(crate, crate.repo.solution).flatMap((file) => (file.endsWith('.rs') ? words(file) : []));
  const related = [
    ...all.filter(({ name }) => stems.includes(name.replace(/^tests?_|_tests?$/, ''))),
    ...all.filter(({ file }) => support.some((word) => textIn(crate, file).includes(word))),
    ...(direct.length === 0 ? all : []),
  ].filter((target) => !direct.includes(target));
  return [...inSource, ...direct, ...[...new Set(related)].slice(0, MAX_RELATED)];
}

/** New tests that lie too deep in a source file to be parted from the solution. Nobody else could write their names. */
export function testsInSolution(crate: Module): string[] {
  const { head, solution } = crate.repo;
  const sources = solution.filter((file) => file.endsWith('.rs') && !isRustTest(file, head));
  return filesIn(crate, sources).flatMap((file) => {
    const before = rustTestNames(textIn(crate, file, 'base'));
    return rustTestNames(withoutRustTests(textIn(crate, file))).filter((name) => !before.includes(name));
  });
}

/** Each target has a `cargo test` of its own, since one that does not compile stops them all. */
export function suiteOf(crate: Module, targets: readonly TestTarget[], prelude: string): Suite {
  const skipped = testsInSolution(crate).flatMap((name) => ['--skip', `::${name}`]);
  const runs = targets.map(({ name, flags }, index) => {
    const words = [
      'cargo',
      'test',
      '--no-fail-fast',
      ...flags,
      ...(name || skipped.length === 0 ? [] : ['--', ...skipped]),
    ];
    return `${commandLine(words)} >"$REPORT"/${quote(`${index}-${name || 'unit'}`)} 2>&1`;
  });
  return {
    name: crate.path,
    dir: crate.path,
    run: `${['[ -f Cargo.toml ] || exit', prelude, 'export LOCKSTEP_CARGO_WATCHED=1', 'mkdir "$REPORT"', ...runs].join('\n')}\n`,
    format: 'cargo',
  };
}
