import { appendFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostOf } from '../../src/mine/github/host.ts';
import { mine } from '../../src/mine/mine.ts';
import { commit, folder, git } from '../support/files.ts';
import { startGitHub, World } from '../support/github.ts';

/** Gives a function that mines the world, again and again with one cache. */
async function miner(world, settings) {
  const github = await startGitHub(world, settings);
  const cacheDir = folder();
  const run = async (options) => {
    const [warnings, waits] = [[], []];
    const hooks = { onWarning: (text) => warnings.push(text), sleep: async (seconds) => void waits.push(seconds) };
    const result = await mine({
      repos: ['acme/app'],
      host: github.url,
      env: github.env,
      cacheDir,
      ...hooks,
      ...options,
    });
    const dropped = Object.assign({}, ...result.funnel.map((step) => step.dropped));
    return { ...result, ids: result.candidates.map(({ id }) => id), warnings, waits, dropped };
  };
  return Object.assign(run, { github, cacheDir });
}

const mined = async (world, options, settings) => (await miner(world, settings))(options);

function pair(downstream = { body: 'Depends on acme/wire#1' }, upstream = {}) {
  const world = new World();
  world.repo('acme/app');
  world.pull('acme/wire#1', upstream);
  world.pull('acme/app#2', downstream);
  return world;
}

describe('links', () => {
  test.each([
    ['a short reference', { body: 'See acme/wire#1.' }, {}, 'reference'],
    ['a URL', { body: 'Uses https://github.com/acme/wire/pull/1/files' }, {}, 'reference'],
    ['a trailer', { body: 'Text\n\nDepends-On: https://github.com/acme/wire/pull/1' }, {}, 'depends-on'],
    ['a list under a heading', { body: '## Depends on\n\n- acme/wire#1' }, {}, 'depends-on'],
    ['a comment', { comments: [{ body: 'Companion to acme/wire#1' }] }, {}, 'depends-on'],
    ['a review comment', { reviews: [{ body: '', comments: [{ body: 'needs acme/wire#1' }] }] }, {}, 'depends-on'],
    ['the upstream alone', {}, { body: 'Needed by acme/app#2' }, 'depends-on'],
    ['the timeline alone', {}, { editedAway: 'acme/app#2' }, 'reference'],
    ['the 130th comment', { comments: [...Array(129).fill({ body: 'Hm' }), { body: 'acme/wire#1' }] }, {}, 'reference'],
  ])('%s ties in a repository that was not named', async (_, downstream, upstream, kind) => {
    const world = pair(downstream, upstream);
    const { candidates } = await mined(world);
    const { base, mergeCommit: head } = world.repo('acme/wire').items.get(1);
    expect(candidates).toMatchObject([
      { id: 'wire-1+app-2', repos: [{ repo: 'acme/wire', pr: 1, base, head }, { pr: 2 }] },
    ]);
    expect(candidates[0].evidence[0]).toMatchObject({ kind, upstream: 'acme/wire#1', downstream: 'acme/app#2' });
  });

  test('the words say which is upstream, whichever was merged first', async () => {
    expect((await mined(pair({}, { body: 'Depends on acme/app#2' }))).ids).toEqual(['app-2+wire-1']);
  });

  test('a tracking issue ties together those that it lists, that mention it and that close it', async () => {
    const world = new World();
    world.pull('acme/wire#1');
    world.issue('acme/plans#5', { body: '- [x] acme/wire#1' });
    world.pull('acme/jar#3', { body: 'Part of acme/plans#5' });
    world.pull('acme/app#2', { closes: ['acme/plans#5'] });
    expect((await mined(world)).ids).toContain('wire-1+jar-3+app-2');
  });

  test('a branch name ties pull requests together, unless it is a common one', async () => {
    const both = { repos: ['acme/app', 'acme/wire'] };
    const named = (headRefName) => pair({ headRefName }, { headRefName });
    expect((await mined(named('cookie-list'), both)).ids).toEqual(['wire-1+app-2']);
    expect((await mined(named('patch-2'), both)).ids).toEqual([]);
  });

  test('a chain is followed to the stated depth', async () => {
    const world = new World();
    world.pull('far/base#1');
    world.pull('acme/wire#2', { body: 'Depends on far/base#1' });
    world.pull('acme/app#3', { body: 'Depends on acme/wire#2' });
    const run = await miner(world);
    expect((await run({ depth: 0 })).ids).toEqual([]);
    expect((await run({ depth: 1 })).ids).toEqual(['wire-2+app-3']);
    expect((await run()).ids).toEqual(['base-1+wire-2+app-3', 'base-1+wire-2']);
  });

  test('a passing mention adds no repository to a pair', async () => {
    const world = new World();
    for (const key of ['acme/jar#1', 'acme/cup#1', 'acme/wire#1']) world.pull(key);
    world.pull('acme/app#2', { body: 'Depends on acme/wire#1. See acme/jar#1. Unrelated to acme/cup#1.' });
    expect((await mined(world)).ids).toEqual(['wire-1+app-2']);
  });

  test('an upstream change over several pull requests is one range', async () => {
    const world = new World();
    const [first, , last] = [1, 2, 3, 4].map((number) => world.pull(`acme/wire#${number}`));
    world.pull('acme/app#9', { body: 'Depends on acme/wire#1 and acme/wire#3' });
    expect((await mined(world)).candidates).toMatchObject([
      { repos: [{ base: first.base, head: last.mergeCommit }, {}] },
    ]);
  });

  test('--since and --until bound the downstream change only', async () => {
    const run = await miner(pair({ body: 'Depends on acme/wire#1', at: '2024-06-01' }));
    expect((await run({ since: new Date('2024-05-31'), until: new Date('2024-06-02') })).ids).toEqual(['wire-1+app-2']);
    expect((await run({ since: new Date('2024-06-02') })).ids).toEqual([]);
    expect((await run({ until: new Date('2024-05-31') })).ids).toEqual([]);
  });
});

describe('what is set aside', () => {
  test.each([
    ['made by a bot', { author: 'renovate[bot]' }],
    ['a revert, or reverted', { title: 'Revert "Add a jar"' }],
    ['a pure bump', { files: ['package.json', 'package-lock.json', 'CHANGELOG.md'] }],
    ['documentation only', { files: ['docs/a.md', 'README.md'] }],
    ['a release or its notes', { title: 'Release v2.1.0', files: ['lib/version.js', 'CHANGELOG.md'] }],
    ['the commit that it landed as is gone', { mergeCommit: null }],
  ])('%s', async (reason, fields) => {
    const { ids, dropped } = await mined(pair({ body: 'Depends on acme/wire#1', ...fields }));
    expect([ids, dropped[reason]]).toEqual([[], 1]);
  });

  test('an upstream change that was reverted later, or never merged', async () => {
    const world = pair();
    world.pull('acme/wire#7', { title: 'Revert "Change 1"', body: 'Reverts acme/wire#1' });
    expect((await mined(world)).ids).toEqual([]);
    expect((await mined(pair(undefined, { mergedAt: null }))).ids).toEqual([]);
  });

  test("a hub issue, a list of links, a bot's comment and a template's example", async () => {
    const world = new World();
    world.issue('acme/app#100');
    const keys = Array.from({ length: 12 }, (_, index) => `acme/lib${index}#1`);
    for (const key of keys) world.pull(key, { body: 'Part of acme/app#100' });
    world.pull('acme/app#1', { body: 'Part of #100' });
    world.pull('acme/app#2', { body: `What is new:\n${keys.map((key) => `- ${key}`).join('\n')}` });
    world.pull('acme/app#3', {
      body: '<!-- Depends on acme/lib1#1 -->',
      comments: [{ author: 'ci[bot]', body: 'acme/lib2#1' }],
    });
    world.issue('acme/app#101', { title: 'Release notes for June', body: 'acme/app#3 and acme/lib3#1' });
    const { ids, dropped } = await mined(world, { orgs: ['acme'] });
    expect([ids, dropped['a hub']]).toEqual([[], 2]);
  });
});

describe('the range', () => {
  function landed(method) {
    const dir = folder();
    const fork = commit(dir, { 'lib/a.js': '0' });
    git(dir, ['checkout', '-qb', 'topic']);
    const date = (day) => ({ GIT_AUTHOR_DATE: `2020-01-0${day}T00:00:00Z` });
    const commits = [
      commit(dir, { 'lib/b.js': '1' }, 'fix', date(1)),
      commit(dir, { 'lib/c.js': '2' }, 'Add c', date(2)),
    ];
    git(dir, ['checkout', '-q', 'main']);
    const base = commit(dir, { 'lib/other.js': 'meanwhile' }, method === 'rebase' ? 'meanwhile' : 'wip');
    if (method === 'merge') git(dir, ['merge', '-q', '--no-ff', '--no-edit', 'topic']);
    if (method === 'rebase') git(dir, ['cherry-pick', `${fork}..topic`]);
    if (method === 'squash') commit(dir, { 'lib/b.js': '1', 'lib/c.js': '2' }, 'Add c');
    const head = git(dir, ['rev-parse', 'HEAD']).trim();
    const world = pair(undefined, { commits, mergeCommit: head, files: ['lib/b.js', 'lib/c.js'] });
    world.repo('acme/wire', { dir });
    return { world, dir, base, head };
  }

  test.each(['merge', 'squash', 'rebase'])('of a %s is what landed, and the clone agrees', async (method) => {
    const { world, dir, base, head } = landed(method);
    expect((await mined(world, { clones: [`acme/wire=${dir}`] })).candidates[0].repos[0]).toMatchObject({ base, head });
  });

  test('is dropped if the clone shows other files', async () => {
    const { world, dir } = landed('squash');
    world.repo('acme/wire').items.get(1).files = ['lib/b.js'];
    const { ids, dropped } = await mined(world, { clones: [`acme/wire=${dir}`] });
    expect([ids, dropped['the clone shows other files in its range']]).toEqual([[], 1]);
  });
});

describe('long runs', () => {
  /** Every pull request closes an issue of its own, and every tenth depends on one in another repository. */
  function busy(count) {
    const world = new World();
    for (let number = 1; number <= count; number++) {
      const isLinked = number % 10 === 0;
      if (isLinked) world.pull(`acme/wire#${number}`);
      world.issue(`acme/app#${number + 5000}`);
      world.pull(`acme/app#${number}`, {
        body: `Fixes #${number + 5000}.${isLinked ? ` Needs acme/wire#${number}` : ''}`,
      });
    }
    return world;
  }

  test('1,100 pull requests cost under 100 requests, a second run 2, and a new one a few more', async () => {
    const world = busy(1100);
    const run = await miner(world);
    const first = await run();
    expect(first.ids).toHaveLength(110);
    expect(first.requests).toBe(run.github.queries.length);
    expect(first.requests).toBeLessThan(60);
    expect(await run()).toMatchObject({ candidates: first.candidates, requests: 2 });
    world.pull('acme/wire#2000');
    world.pull('acme/app#2001', { body: 'Needs acme/wire#2000' });
    const third = await run();
    expect(third.ids).toHaveLength(111);
    expect(third.requests).toBeLessThan(10);
  });

  test('a run that was cut off goes on from where it was, even after a torn write', async () => {
    const run = await miner(busy(200));
    const whole = await run({ cacheDir: folder() });
    const stop = new AbortController();
    run.github.fault = (index) => void (index === whole.requests + 4 && stop.abort());
    await expect(run({ signal: stop.signal })).rejects.toThrow('aborted');
    const journals = path.join(run.cacheDir, 'github/repositories');
    for (const file of readdirSync(journals)) appendFileSync(path.join(journals, file), '{"format":1,"items":[{"nu');
    expect(await run()).toMatchObject({ candidates: whole.candidates, requests: whole.requests - 3 });
    expect((await run({ fresh: true })).requests).toBe(whole.requests);
  });

  test('an earlier --since reads on from where the last run stopped', async () => {
    const world = busy(120);
    world.pull('acme/app#999', { at: '2025-01-01' });
    const run = await miner(world);
    expect(await run({ since: new Date('2025-01-01') })).toMatchObject({ ids: [], requests: 2 });
    expect((await run()).ids).toHaveLength(12);
  });

  test('a pull request that was open is seen once it is merged', async () => {
    const world = pair(undefined, { mergedAt: null });
    const run = await miner(world);
    expect((await run()).ids).toEqual([]);
    world.pull('acme/wire#1');
    expect((await run()).ids).toEqual(['wire-1+app-2']);
  });

  const spent = {
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': '600',
    date: new Date(0).toUTCString().replace(':00 ', ':01 '),
  };
  test.each([
    [
      'the primary limit',
      { headers: spent, body: { errors: [{ type: 'RATE_LIMITED', message: 'Spent' }] } },
      [600, 600],
    ],
    ['a secondary limit', { status: 403, body: { message: 'You have exceeded a secondary rate limit' } }, [60, 120]],
    ['a plain 429', { status: 429, headers: { 'retry-after': '30' } }, [30, 30]],
    ['a server fault', { status: 503 }, [1, 2]],
    ['a dropped connection', 'hang up', [1, 2]],
    [
      'an answer with holes',
      { body: { data: { a0: null }, errors: [{ type: 'SERVICE_UNAVAILABLE', message: 'Later' }] } },
      [1, 2],
    ],
  ])('%s is waited out', async (_, reply, waits) => {
    const result = await mined(pair(), {}, { fault: (index) => index < 2 && reply });
    expect(result).toMatchObject({ ids: ['wire-1+app-2'], waits });
  });

  test('pages shrink when GitHub gives up on a query', async () => {
    expect((await mined(busy(40), {}, { maxPage: 12 })).ids).toHaveLength(4);
  });

  const noDiff = () => 'Sorry, there was a problem generating this diff.';
  test.each([
    ['that is listed', 'acme/app#20', noDiff],
    ['that is referred to', 'acme/wire#20', noDiff],
    ['that always times out', 'acme/app#20', () => 'Something went wrong while executing your query.'],
    ['whose later files fail', 'acme/app#20', ({ after }) => after && noDiff()],
  ])('one unreadable pull request %s is passed over, and asked for by the next run', async (_, key, filesError) => {
    const world = busy(30);
    const pull = world.repo(key.split('#')[0]).items.get(20);
    Object.assign(pull, { filesError, files: [...pull.files, ...Array.from({ length: 100 }, (_, n) => `${n}.md`)] });
    const run = await miner(world);
    const first = await run();
    expect(first.ids.toSorted()).toEqual(['wire-10+app-10', 'wire-30+app-30']);
    expect(first.warnings).toEqual([expect.stringContaining(`${key} is passed over`)]);
    expect(first.dropped).toMatchObject({ 'GitHub could not give it': 1 });
    pull.filesError = undefined;
    const second = await run();
    expect([second.ids.length, second.warnings]).toEqual([3, []]);
  });

  test('a host that can give no pull request is an infrastructure error', async () => {
    const world = busy(30);
    for (const item of world.repo('acme/app').items.values()) item.filesError = noDiff;
    await expect(mined(world)).rejects.toMatchObject({ exitCode: 3 });
  });

  test('a host that stays down is an infrastructure error', async () => {
    const failure = mined(pair(), {}, { fault: () => ({ status: 503 }) });
    await expect(failure).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringContaining('Run the command again'),
    });
  });
});

describe('repositories and tokens', () => {
  test('renamed, deleted and private repositories and deleted authors are noted', async () => {
    const world = pair({ body: 'Needs acme/wire#1, gone/lib#1 and acme/secret#1', author: null }, { author: null });
    world.rename('acme/wire', 'acme/cable');
    world.repo('acme/secret', { isHidden: true });
    const { candidates, warnings } = await mined(world);
    expect(candidates.map(({ id }) => id)).toEqual(['cable-1+app-2']);
    expect(candidates[0].evidence.map(({ kind }) => kind)).not.toContain('author');
    expect(warnings.join('\n')).toMatch(
      /renamed to acme\/cable.*\ngone\/lib is passed over.*\nacme\/secret is passed.*\nThe author of 2/,
    );
  });

  test('an organisation, a user and a family file name repositories', async () => {
    const world = pair({ headRefName: 'cookie-list' }, { headRefName: 'cookie-list' });
    for (let index = 0; index < 120; index++) world.repo(`acme/quiet${index}`);
    world.pull('acme/fork#1', { headRefName: 'cookie-list' }).repo.isFork = true;
    const run = await miner(world, { path: '/graphql' });
    const file = path.join(folder({ 'e.yaml': 'repos: [acme/wire, acme/app]' }), 'e.yaml');
    expect((await run({ repos: [], orgs: ['acme'] })).ids).toEqual(['wire-1+app-2']);
    expect((await run({ repos: [], families: [file] })).ids).toEqual(['wire-1+app-2']);
    world.users.add('acme');
    expect((await run({ repos: [], orgs: ['acme'] })).ids).toEqual(['wire-1+app-2']);
    await expect(run({ orgs: ['nobody'] })).rejects.toThrow('no organisation or user named nobody');
    await expect(run({ repos: ['no/such'] })).rejects.toThrow('none of the repositories');
  });

  test.each([
    ['github_pat_secret', 1],
    ['ghs_secret', 1],
    ['ghp_secret', 0],
  ])('the token %s gets %i warnings of hidden cross-references', async (token, count) => {
    const { ids, warnings } = await mined(pair(), {}, { token });
    expect([ids.length, warnings]).toEqual([
      1,
      Array(count).fill(expect.stringMatching(/^GITHUB_TOKEN holds a fine-grained/)),
    ]);
    expect(warnings.join()).not.toContain('secret');
  });

  test('a bad token is one message that does not show it', async () => {
    const error = await mined(pair(), { env: { GH_TOKEN: 'hunter2' } }).catch((each) => each);
    expect(error).toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(/refused the token in GH_TOKEN \(Bad credentials\)/),
    });
    expect(error.message).not.toContain('hunter2');
  });

  test.each([
    [undefined, 'https://api.github.com/graphql'],
    ['https://api.github.com/', 'https://api.github.com/graphql'],
    ['acme.ghe.com', 'https://api.acme.ghe.com/graphql'],
    ['https://git.acme.example/api/v3', 'https://git.acme.example/api/graphql'],
  ])('the host %s is asked at %s', (given, endpoint) => {
    expect(hostOf(given, {}).endpoints[0]).toBe(endpoint);
  });

  test('a token is never sent unencrypted to another machine', () => {
    expect(() => hostOf('http://git.acme.example', {})).toThrow('unencrypted');
  });
});
