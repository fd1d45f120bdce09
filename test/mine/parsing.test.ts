import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameSchema } from '../../src/instance/manifest.ts';
import { candidateId } from '../../src/mine/candidates.ts';
import { commitsBetween } from '../../src/mine/clones/commits.ts';
import { landingsOf } from '../../src/mine/clones/landings.ts';
import { compareVersions, floorOf, parseVersion } from '../../src/mine/clones/versions.ts';
import { baseOfRebase } from '../../src/mine/github/landing.ts';
import { referencesIn } from '../../src/mine/references.ts';

test.each([
  ['Fixes #12', 'acme/app#12 closes'],
  ['This depends on Acme/Wire#3. See also #4', 'acme/app#4 mentions, acme/wire#3 needs'],
  ['It does not depend on acme/wire#3', 'acme/wire#3 aside'],
  ["It won't pass until acme/wire#3 is out", 'acme/wire#3 needs'],
  ['Required by https://git.example/acme/ui/pull/5#issuecomment-1', 'acme/ui#5 needed-by'],
  ['Companion PR: acme/ui#5', 'acme/ui#5 companion'],
  ['Copies acme/wire@0123abcdef', 'acme/wire@0123abc mentions'],
  ['https://elsewhere.example/acme/ui/pull/5, &#39; a/b/c#1 #fff\n```\n#6\n```', ''],
])('the links in %j', (text, expected) => {
  const found = referencesIn(text, 'acme/app', 'git.example').map(({ target, relation }) => `${target} ${relation}`);
  expect(found.join(', ')).toBe(expected);
});

test.each([
  ['^1.2.3 || ^2.1.0', '2.1'],
  ['<4,>=3.1,!=3.2.0', '3.1.0'],
  ['~=3.0,>=3.0.1', '3.0.1'],
  ['[1.5,2.0)', '1.5'],
  ['npm:wire2@~1.4', '1.4'],
  ['github:acme/wire#v1.3.0', '1.3'],
  ['../wire2', ''],
  ['<2', ''],
])('the range %s asks for at least %j', (range, version) => {
  expect(floorOf(range)).toEqual(parseVersion(version));
});

test('pre-releases come before their release', () => {
  const ordered = ['1.9', '2.0.0.dev1', '2.0.0-alpha.2', '2.0a10', '2.0.0-rc.1', '2.0.0', '2.0.1', '2.10'];
  expect(ordered.toReversed().sort((a, b) => compareVersions(parseVersion(a), parseVersion(b)))).toEqual(ordered);
});

test('every candidate id is an instance id', () => {
  const part = fc.record({
    repo: fc.stringMatching(/^a\/[\w.-]{1,100}$/),
    pr: fc.option(fc.nat()),
    head: fc.constant('0'.repeat(40)),
  });
  fc.assert(fc.property(fc.array(part, { minLength: 1 }), (parts) => nameSchema.safeParse(candidateId(parts)).success));
});

/** Histories with one root, in which each commit has one or two earlier parents. */
const histories = fc.array(fc.tuple(fc.nat(), fc.option(fc.nat()), fc.boolean()), { maxLength: 25 }).map((picks) => {
  const commits = [{ order: 0, parents: [], subject: 'root', body: '' }];
  for (const [first, second, isPull] of picks) {
    const parents = [...new Set([first, second ?? first].map((pick) => commits[pick % commits.length]))];
    commits.push({
      order: commits.length,
      parents,
      subject: isPull ? `Merge pull request #${commits.length}` : 'work',
      body: '',
    });
  }
  return commits;
});

function ancestry(commit) {
  const found = new Set([commit]);
  for (const each of found) for (const parent of each.parents) found.add(parent);
  return found;
}

test('the commits between two are those that only the second reaches', () => {
  fc.assert(
    fc.property(histories, fc.nat(), fc.nat(), (commits, a, b) => {
      const [from, to] = [a, b].map((pick) => commits[pick % commits.length]);
      const expected = commits.filter((commit) => ancestry(to).has(commit) && !ancestry(from).has(commit));
      expect(commitsBetween(from, to, 100).map(({ order }) => order)).toEqual(
        expected.map(({ order }) => order).reverse(),
      );
    }),
  );
});

test('every commit that is no merge lands in exactly one change', () => {
  fc.assert(
    fc.property(histories, (commits) => {
      const tip = commits.at(-1);
      const landed = landingsOf({ tips: [tip], pullHeads: new Map() }).flatMap((landing) => landing.commits);
      const orders = (some) =>
        some
          .filter(({ parents }) => parents.length < 2)
          .map(({ order }) => order)
          .sort();
      expect(orders(landed)).toEqual(orders([...ancestry(tip)]));
    }),
  );
});

test('a rebase that left a commit out stops at the first commit that is not its own', () => {
  const commit = (oid, message, day, parent) => ({
    oid,
    message,
    authoredDate: `2020-01-0${day}`,
    parents: { nodes: [{ oid: parent }] },
  });
  const drafts = [commit('d1', 'fix', 1), commit('d2', 'a', 2), commit('d3', 'became empty', 3), commit('d4', 'b', 4)];
  const landed = [commit('b', 'b', 4, 'a'), commit('a', 'a', 2, 'other'), commit('other', 'fix', 9, 'root')];
  expect(baseOfRebase('b', landed, drafts)).toBe('other');
});
