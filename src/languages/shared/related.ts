import path from 'node:path/posix';
import { mentions } from '../../common/text.ts';
import type { Change } from './ecosystem.ts';
import { listedFiles } from './listed.ts';
import { filesIn, type Module, textIn } from './modules.ts';

/** Of the test files that the change did not touch. */
const MAX_RELATED = 6;
/** A helper or a name that more tests use says nothing about which of them a change to it is for. */
const MAX_USERS = 10;

/** How a language's tests are told, and how they come to use other files. Paths are relative to the module. */
export interface TestRules {
  /** Whether it runs tests by itself. A shared module or an abstract class does not. */
  isRunnable(file: string, text: string): boolean;
  isCode(file: string): boolean;
  /** What another file says to use this one. */
  cluesOf(file: string, text: string): string[];
}

/**
 * The changed test files, those that use a changed helper or fixture, and a few that are named after changed source or
 * mention it. `changed` are the modules whose source counts.
 */
export function relatedTests(
  module: Module,
  changed: readonly Module[],
  which: Change['tests'],
  rules: TestRules,
): string[] {
  const code = filesIn(module, module.repo.head.files).filter(rules.isCode);
  const all = code.filter((file) => rules.isRunnable(file, textIn(module, file)));
  const listed = filesIn(module, listedFiles(module.repo)).filter((file) => code.includes(file));
  if (which === 'all' && listed.length === 0) return all;
  const edited = filesIn(module, module.repo.tests);
  const users = edited.flatMap((file) => {
    const found = usersOf(file, module, code, rules).filter((user) => all.includes(user));
    return found.length > MAX_USERS && !listed.includes(file) ? [] : found;
  });
  const certain = all.filter((file) => edited.includes(file) || users.includes(file));
  if (listed.length > 0 || (module.repo.isClient && certain.length > 0)) return certain;
  const sources = changed.flatMap((each) =>
    filesIn(each, each.repo.solution)
      .filter(rules.isCode)
      .map((file) => ({ subject: subjectOf(file), clues: rules.cluesOf(file, textIn(each, file)) })),
  );
  const mentioning = [...new Set(sources.flatMap(({ clues }) => clues))]
    .map((clue) => all.filter((file) => mentions(textIn(module, file), clue)))
    .flatMap((files) => (files.length > MAX_USERS ? [] : files));
  const closeness = (file: string): number =>
    (sources.some(({ subject }) => subject === subjectOf(file)) ? 2 : 0) + (mentioning.includes(file) ? 1 : 0);
  const ranked = all
    .filter((file) => !certain.includes(file))
    .map((file) => ({ file, closeness: closeness(file) }))
    .sort((a, b) => b.closeness - a.closeness);
  const close = ranked.filter((each) => each.closeness > 0);
  const near = certain.length + close.length > 0 ? close : ranked;
  return [...certain, ...near.slice(0, MAX_RELATED).map(({ file }) => file)].sort();
}

/** The same for `cookie_jar.rb`, `test_cookie_jar.rb` and `CookieJarTest.php`. */
function subjectOf(file: string): string {
  const stem = path.parse(file).name.replace(/^(test|spec|tc)_|_(test|spec)$|Test$/, '');
  return stem.replace(/[-_]/g, '').toLowerCase();
}

/** The test code that uses a file, directly or through other helpers. */
function usersOf(file: string, module: Module, code: readonly string[], rules: TestRules): string[] {
  const top = (each: string): string => each.split('/')[0] ?? '';
  const beside = code.filter((each) => top(each) === top(file));
  const found = new Set([file]);
  for (const used of found) {
    const clues = rules.isCode(used) ? rules.cluesOf(used, textIn(module, used)) : [path.basename(used)];
    for (const user of beside) if (clues.some((clue) => mentions(textIn(module, user), clue))) found.add(user);
  }
  return [...found];
}
