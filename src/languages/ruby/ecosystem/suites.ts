import path from 'node:path/posix';
import { commandLine } from '../../../common/shell-words.ts';
import type { Suite } from '../../../instance/manifest.ts';
import { TOOLS } from '../../shared/ecosystem.ts';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';
import { captured } from '../../shared/protection.ts';
import type { TestRules } from '../../shared/related.ts';
import { supervised } from '../../shared/supervised.ts';

export const HOME = `${TOOLS}/ruby`;

const TEST_NAME = /(^|\/)((test|spec|tc)_[^/]+|[^/]+_(test|spec))\.rb$/;
const NOT_TESTS = /(^|\/)(fixtures?|support|vendor|dummy|templates?)\/|^lib\/|(^|\/)(test|spec)_helper\.rb$/;
const DECLARES_TESTS = /^\s*(class\s+[\w:]+\s*<|((::)?\w+\.)?(describe|context|feature)\b)/m;

export const testRules: TestRules = {
  isRunnable: (file, text) => TEST_NAME.test(file) && !NOT_TESTS.test(file) && DECLARES_TESTS.test(text),
  isCode: (file) => file.endsWith('.rb'),
  cluesOf(file, text) {
    const required = file.replace(/^(lib|test|spec)\/|\.rb$/g, '');
    const shared = captured(text, /\bshared_(?:examples(?:_for)?|context)[ (]+["']([^"'\n]+)/g);
    const innermost = captured(text, /^\s*(?:class|module) +(?:\w+::)*([A-Z]\w+)/gm).slice(-1);
    const stem = path.basename(required);
    const loaded = /^(test|spec)\//.test(file) ? [`${stem}'`, `${stem}"`, `${stem}.rb`] : [required];
    return [...loaded, ...shared, ...innermost];
  },
};

/** What the module's tests and their helpers `require`, with the first folder of each. */
export function loadedByTests(module: Module): string[] {
  const files = filesIn(module, module.repo.head.files).filter((file) => /^(test|spec)s?\/.*\.rb$/.test(file));
  const names = files.flatMap((file) => captured(textIn(module, file), /^\s*require[ (]+["']([\w/.-]+)["']/gm));
  return [...new Set(names.flatMap((name) => [name, name.split('/')[0] ?? '']))].sort();
}

export function usesRSpec(module: Module, file: string): boolean {
  if (/\bRSpec\./.test(textIn(module, file)))
    return !/^\s*class\s.*<\s*(Mini[tT]est|Test)::/m.test(textIn(module, file));
  if (!/(^|\/)spec\/|_spec\.rb$/.test(file)) return false;
  const helpers = [file, 'spec/spec_helper.rb', 'spec/helper.rb'].map((each) => textIn(module, each)).join('\n');
  if (/\bRSpec\b|require\W+rspec/.test(helpers) || textIn(module, '.rspec') !== '') return true;
  return !/minitest|maxitest/.test(helpers) && module.dependencies.some(({ name }) => /^rspec\b/.test(name));
}

/** The gems that run these files. A project need not name one that came with its Ruby. */
export function runnersOf(module: Module, files: readonly string[]): string[] {
  const loaded = loadedByTests(module);
  const loadsOthers = files.some((file) => !usesRSpec(module, file));
  return [
    ...(files.some((file) => usesRSpec(module, file)) ? ['rspec'] : []),
    ...(loadsOthers && loaded.includes('minitest') ? ['minitest'] : []),
    ...(loadsOthers && loaded.some((name) => /^test[/-]unit$/.test(name)) ? ['test-unit'] : []),
  ];
}

export function suiteOf(module: Module, files: readonly string[]): Suite {
  const run = (file: string): string => {
    const folders = new Set(['lib', file.includes('/') ? (file.split('/')[0] ?? '') : 'test']);
    const ruby = commandLine(['ruby', ...[...folders].map((folder) => `-I${folder}`)]);
    const runner = usesRSpec(module, file) ? 'rspec' : 'load';
    return supervised(file, `${ruby} "${HOME}/run-tests.rb" ${commandLine([runner, file])}`);
  };
  const script = [
    // Minitest keeps its older name, and runs one test at a time.
    `export ${commandLine([`LOCKSTEP_RUBY_PROJECT=${module.path}`])} MT_COMPAT=1 MT_CPU=1`,
    ...files.map(run),
  ];
  return { name: module.path, dir: module.path, run: `${script.join('\n')}\n`, format: 'junit' };
}
