import semver from 'semver';
import { commandLine, quote } from '../../../common/shell-words.ts';
import type { ReportFormat, Suite } from '../../../instance/manifest.ts';
import { looseJson, textsOf } from '../../shared/loose.ts';
import { compiledPath } from './builds.ts';
import { helper } from './helpers.ts';
import type { Invocation } from './invocation.ts';
import { assignment } from './scripts.ts';
import { relativeTo, type TestFile } from './test-files.ts';
import { dependenciesOf, inside, rootOf, type Unit } from './units.ts';

const TYPESCRIPT = /\.[cm]?tsx?$/;
const LOADS_TYPESCRIPT = /ts-node|tsx|babel|swc|esbuild|sucrase|tsm|jiti|(strip|transform)-types/;

interface Group {
  host: Unit;
  invocation: Invocation;
  files: string[];
  dependencies: Map<string, string>;
  /** The text of the runner's configuration files. */
  settings: string;
}

/** `command` is given its files as "$@". */
interface Run {
  format: ReportFormat;
  command: string;
  /** `together` runs all at once, and then apart whichever reported nothing. Under `status`, a file is one test. */
  mode: 'apart' | 'together' | 'once' | 'status';
}

/** One suite for each package and way of running. */
export function suitesFor(tests: readonly TestFile[], units: readonly Unit[]): Suite[] {
  const groups = new Map<string, Group>();
  for (const { file, host, invocation } of tests) {
    const key = JSON.stringify([host.path, invocation.runner, invocation.variables, invocation.options]);
    const dependencies = new Map([...dependenciesOf(rootOf(host, units)), ...dependenciesOf(host)]);
    const group = groups.get(key) ?? {
      host,
      invocation,
      files: [],
      dependencies,
      settings: settingsOf(host, invocation),
    };
    group.files.push(relativeTo(host, file));
    groups.set(key, group);
  }
  return [...groups.values()].map(suiteOf);
}

function settingsOf({ repo, dir, manifest }: Unit, { runner, options }: Invocation): string {
  const pattern = runner === 'tap' ? /^\.taprc$/ : /^(\.mocharc\.\w+|test\/mocha\.opts)$/;
  const files = repo.head.files.filter((file) => {
    const relative = file.slice(dir ? dir.length + 1 : 0);
    return (
      inside(dir, relative) === file && (pattern.test(relative) || (/mocha/.test(file) && options.includes(relative)))
    );
  });
  return [...files.map((file) => repo.head.text(file)), JSON.stringify(manifest[runner] ?? {})].join('\n');
}

function suiteOf(group: Group): Suite {
  const { host, invocation } = group;
  const loader = loaderOf(group);
  const { format, command, mode } = runOf(group, commandLine([...(loader ?? []), ...invocation.options]));
  const files = group.files.map((file) => (loader ? file : compiledPath(host, file)).replace(/^-/, './-'));
  // A type error in one test must not hide the others.
  const variables = [
    ...invocation.variables,
    ...(group.dependencies.has('ts-node') ? ['TS_NODE_TRANSPILE_ONLY=true'] : []),
  ];
  const start = [
    ...variables.map(assignment),
    'node',
    helper('run-tests'),
    mode,
    quote(command.replace(/ {2,}/g, ' ')),
  ];
  return { name: host.path, dir: host.path, run: [start.join(' '), ...files.map(quote)].join(' \\\n  '), format };
}

/** Flags that let Node load these files, or undefined when they have to be compiled first. */
function loaderOf({ files, invocation, dependencies, settings, host }: Group): string[] | undefined {
  const isSelfLoading = /jest|vitest|ava/.test(invocation.runner) || majorOf(dependencies, 'tap') >= 18;
  const isLoaded = LOADS_TYPESCRIPT.test([...invocation.options, ...invocation.variables, settings].join(' '));
  if (isSelfLoading || isLoaded || !files.some((file) => TYPESCRIPT.test(file))) return [];
  if (dependencies.has('tsx')) return majorOf(dependencies, 'tsx') >= 4 ? ['--import', 'tsx'] : ['--loader', 'tsx'];
  if (!dependencies.has('ts-node')) return undefined;
  return host.manifest.type === 'module' ? ['--loader', 'ts-node/esm'] : ['--require', 'ts-node/register'];
}

function majorOf(dependencies: ReadonlyMap<string, string>, name: string): number {
  return dependencies.has(name) ? (semver.coerce(dependencies.get(name))?.major ?? Number.POSITIVE_INFINITY) : 0;
}

function runOf(group: Group, options: string): Run {
  const tap = (command: string): Run => ({ format: 'tap', mode: 'apart', command: `${command} "$@" >"$REPORT"` });
  const reporting = (command: string): Run => ({ format: 'tap', mode: 'apart', command: `${command} "$@"` });
  const { options: given, runner } = group.invocation;
  switch (runner) {
    case 'mocha':
      return { format: 'mocha', mode: 'together', command: `mocha ${options} ${mochaFlags(group)} "$@"` };
    case 'jest': {
      const isForNode = (word: string): boolean => word.startsWith('--experimental-');
      const node = given.some(isForNode)
        ? `NODE_OPTIONS="$NODE_OPTIONS "${quote(given.filter(isForNode).join(' '))} `
        : '';
      const flags = '--ci --runInBand --forceExit --coverage=false --bail=0 --json --outputFile="$REPORT"';
      const jest = commandLine(['jest', ...given.filter((word) => !isForNode(word))]);
      return { format: 'jest', mode: 'once', command: `${node}${jest} ${flags} --runTestsByPath "$@"` };
    }
    case 'vitest':
      return {
        format: 'jest',
        mode: 'once',
        command: `vitest run ${options} --reporter=json --outputFile="$REPORT" "$@"`,
      };
    case 'node': {
      const reporter = '--test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT"';
      return { format: 'node', mode: 'apart', command: `node ${options} --test ${reporter} "$@"` };
    }
    case 'tap':
      return tap(tapCommand(group, options));
    case 'tape':
      return tap(`node ${options}`);
    case 'ava':
      // Of tests that run side by side, none could be blamed for a crash.
      return tap('ava --tap --no-fail-fast --serial');
    case 'qunit':
      return tap(`qunit ${options}`);
    case 'lab':
      return tap(`lab --reporter tap --leaks ${labOptions(given)}`);
    case 'jasmine':
      return reporting(`jasmine ${options} --random=false --helper=${helper('tap-reporter')}`);
    case 'uvu':
    case 'brittle':
      return reporting(`node --require ${helper('tap-reporter')} ${options}`);
    case 'script':
      return { format: 'tap', mode: 'status', command: `node ${options} "$@"` };
  }
}

/** Its two seconds for a test are soon gone on a busy machine. */
function labOptions(given: readonly string[]): string {
  const hasTimeout = given.some((word) => /^(-m|--timeout)\b/.test(word));
  return commandLine([...given, ...(hasTimeout ? [] : ['--timeout', '10000'])]);
}

function mochaFlags({ invocation, settings }: Group): string {
  const hasTimeout = /timeout|(^|\s)-t\b/.test(`${invocation.options.join(' ')} ${settings}`);
  return [
    `--reporter ${helper('mocha-reporter')}`,
    // Mocha's two seconds are soon gone on a busy machine.
    hasTimeout ? '' : '--timeout 10000',
    /parallel/.test(settings) ? '--no-parallel' : '',
    // Files that the configuration names would be added to ours.
    /\bspec["']?\s*:/.test(settings) ? '--ignore "!{$(IFS=,; echo "$*"),}"' : '',
  ].join(' ');
}

/** A tap file reports by itself, which avoids a command line that changed with every major version. */
function tapCommand({ dependencies, files, settings }: Group, options: string): string {
  if (majorOf(dependencies, 'tap') >= 18 && files.some((file) => TYPESCRIPT.test(file))) {
    return 'tap run --reporter=tap --disable-coverage --allow-empty-coverage';
  }
  const listed = /^node-arg:(.*(?:\n\s*-.*)*)/m.exec(settings)?.[1]?.match(/--[\w=./@-]+/g) ?? [];
  const inManifest = textsOf(looseJson(settings.split('\n').at(-1) ?? '')['node-arg']);
  return `node ${commandLine([...listed, ...inManifest])} ${options.replace(/--node-arg[= ]/g, '')}`;
}
