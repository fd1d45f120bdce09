import path from 'node:path/posix';
import type { Snapshot, SplitFile } from '../../shared/ecosystem.ts';
import { isRustTestModule, withoutRustTests, withRustTestsOf } from '../inline-tests.ts';

/** Under src/, what counts is whether the module, or one above it, is declared for tests alone. */
export function isRustTest(file: string, snapshot: Snapshot): boolean | undefined {
  if (!/(^|\/)src\/.*\.rs$/.test(file) || /^(.*\/)?tests?\/(.*\/)?src\//.test(file)) return undefined;
  if (/^#!\[cfg\(test\)\]/m.test(snapshot.text(file) ?? '')) return true;
  const answers: (boolean | undefined)[] = [];
  for (let module = file.replace(/(\/mod)?\.rs$/, ''); /(^|\/)src\//.test(module); module = path.dirname(module)) {
    const parent = path.dirname(module);
    const declaring = [`${parent}.rs`, `${parent}/mod.rs`, `${parent}/lib.rs`, `${parent}/main.rs`];
    const said = declaring.map((each) => isRustTestModule(snapshot.text(each) ?? '', path.basename(module)));
    answers.push(said.find((answer) => answer !== undefined));
  }
  if (answers.includes(true)) return true;
  return answers.includes(undefined) ? /\/tests\.rs$/.test(file) || undefined : false;
}

export function splitRustFile(file: string, before: string | undefined, after: string): SplitFile | undefined {
  if (!file.endsWith('.rs')) return undefined;
  const base = before ?? '';
  const tests = withRustTestsOf(base, after, base);
  if (tests.trim() === base.trim()) return undefined;
  if (before !== undefined && withoutRustTests(base) === withoutRustTests(after))
    return { solution: base, tests: after };
  return { solution: withRustTestsOf(after, base, after), tests };
}
