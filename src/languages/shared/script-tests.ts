import { commandLine, quoteExpanding } from '../../common/shell-words.ts';
import type { Suite } from '../../instance/manifest.ts';
import type { RepoChange } from './ecosystem.ts';
import type { Toolchain } from './toolchain.ts';

// Servers are often tested from outside, by scripts in a language that nothing else in them is written in.

const MAX_FILES = 3;
const SECONDS_PER_FILE = 120;

interface Runner {
  toolchain: Toolchain;
  /** Undefined for a file that is no test of this runner's. */
  command(file: string, repo: RepoChange): string[] | undefined;
}

const RUNNERS: Runner[] = [
  {
    toolchain: { name: 'script-perl', command: 'perl', fits: 'perl -MTest::More -e 1', conda: ['perl'] },
    command: (file) => (file.endsWith('.t') ? ['perl', '-I.', file] : undefined),
  },
  {
    toolchain: { name: 'script-tcl', command: 'tclsh', fits: 'command -v tclsh', conda: ['tk=8.6'] },
    // A driver that lists its units, and runs one of them.
    command(file, { head }) {
      const [, folder, unit] = /^([^/]+)\/(.+\/.+)\.tcl$/.exec(file) ?? [];
      const isDriver = (each: string): boolean =>
        new RegExp(`^${folder}/[^/]+\\.tcl$`).test(each) &&
        ['--clients', '--tags', '--single'].every((option) => head.text(each)?.includes(option));
      const driver = unit && /^\w+$/.test(folder ?? '') ? head.files.find(isDriver) : undefined;
      const isUnit =
        /^\s*(start_server|test)\b/m.test(head.text(file) ?? '') && !/(^|\/)(support|helpers)\//.test(file);
      return driver && unit && isUnit
        ? ['tclsh', driver, '--clients', '1', '--tags', '-slow', '--single', unit]
        : undefined;
    },
  },
];

/** The scripts that grow most, run where the server was built. Each file is one test: their own names hold ports and times. */
export function scriptTestsOf(
  repo: RepoChange,
  builtIn: string,
): { suite: Suite; toolchains: Toolchain[] } | undefined {
  const growthOf = (file: string): number => (repo.head.text(file)?.length ?? 0) - (repo.base.text(file)?.length ?? 0);
  const runs = repo.tests
    .toSorted((a, b) => growthOf(b) - growthOf(a))
    .filter((file) => repo.head.files.includes(file) && /^[\w./-]+$/.test(file))
    .flatMap((file) =>
      RUNNERS.flatMap(({ toolchain, command }) => {
        const words = command(file, repo);
        return words ? { file, words, toolchain } : [];
      }),
    )
    .slice(0, MAX_FILES);
  if (runs.length === 0) return undefined;
  const script = [
    `check() { name=$1 && shift && if timeout -k 5 ${SECONDS_PER_FILE} "$@" >&2; then echo "ok - $name"; else echo "not ok - $name"; fi; }`,
    `exec >"$REPORT"`,
    `echo 1..${runs.length}`,
    `cd ${quoteExpanding(builtIn)}`,
    ...runs.map(({ file, words }) => commandLine(['check', file, ...words])),
  ];
  return {
    suite: { name: `${repo.name}-scripts`, dir: repo.name, run: `${script.join('\n')}\n`, format: 'tap' },
    toolchains: runs.map(({ toolchain }) => toolchain),
  };
}
