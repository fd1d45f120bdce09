import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matcherFor } from '../../src/git/ignore-rules.ts';
import { folder, git, writeFiles } from '../support/files.ts';

it('ignores what git ignores', () => {
  const rules = fc
    .array(
      fc.constantFrom('*.log', '!keep.log', 'out/', '/out', '!out/', 'src/*.js', '**/gen', '*', '!*/', 'a.js', '# x'),
    )
    .map((lines) => lines.join('\n'));
  const files = ['', 'src/', 'out/', 'src/out/', 'src/gen/'].flatMap((dir) =>
    ['a.js', 'b.log', 'keep.log'].map((name) => dir + name),
  );
  const dir = folder(Object.fromEntries(files.map((file) => [file, ''])));
  git(dir, ['init', '-q']);
  fc.assert(
    fc.property(rules, rules, (root, inner) => {
      writeFiles(dir, { '.gitignore': root, 'src/.gitignore': inner });
      const byGit = spawnSync('git', ['-C', dir, '-c', 'core.excludesFile=', 'check-ignore', ...files], {
        encoding: 'utf8',
      })
        .stdout.split('\n')
        .filter(Boolean);
      expect(
        files.filter(
          matcherFor(
            new Map([
              ['.', root],
              ['src', inner],
            ]),
          ),
        ),
      ).toEqual(byGit);
    }),
  );
});
