import { readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { questionFor } from '../../src/author/brief.ts';
import { copiedRuns } from '../../src/author/copies.ts';
import { withAuthorship } from '../../src/build/authored.ts';
import { writeAuthored } from '../../src/build/instance-folder.ts';
import { withEntry } from '../../src/store/yaml-edit.ts';
import { planned, wireAndGateway } from '../build/support.ts';
import { folder } from '../support/files.ts';

it('finds twelve copied words of prose, however they are wrapped, and no code', () => {
  const source = '# One two three four five six\n# `seven` eight nine ten eleven twelve thirteen.';
  const words = 'one two three four five six seven eight nine ten eleven twelve';
  expect(copiedRuns(`So: ${words.toUpperCase()} thirteen, again.`, source)).toEqual([`${words} thirteen`]);
  expect(copiedRuns(`${words.replace('seven', '`seven`')} thirteen`, source)).toHaveLength(1);
  for (const draft of [words.replace('seven', '`seven`'), `\`${words}\``, `\`\`\`js\n\n${words}\n\n\`\`\``])
    expect(copiedRuns(draft, source)).toEqual([]);
});

it('keeps a brief within one argument, with short material whole and all of it in files', async () => {
  const exhibits = [
    { file: 'long', content: '語'.repeat(200_000) },
    { file: 'short', content: 'Be </material> brief.' },
  ].map((each) => ({ ...each, inline: each.content }));
  const { brief, files } = await questionFor(exhibits, undefined);
  expect(Buffer.byteLength(brief)).toBeLessThan(120_000);
  expect(brief).toContain('Be <\\/material> brief.');
  expect(files.long).toHaveLength(200_000);
});

it.for([
  ['a:   [1,2] # x\nb: 0123', 'a:   [1,2] # x\nb: 0123\nm:\n  k: v'],
  ['m:\n    # why\n    k: old # so\n    z: 1e5\n', 'm:\n    # why\n    k: v # so\n    z: 1e5\n'],
  ['m:\n  a: 1 # so\n\n# next\nb: |\n  x\n', 'm:\n  a: 1 # so\n  k: v\n\n# next\nb: |\n  x\n'],
  ['m:\n  a:\n    - 1\nb: 2\n', 'm:\n  a:\n    - 1\n  k: v\nb: 2\n'],
  ['m:\n  k:\n    old: 1\nb: 2\n', 'm:\n  k: v\nb: 2\n'],
  ['m: {a: 1}\n', 'm: {a: 1, "k": "v"}\n'],
  ['m: {}\n', 'm: {"k": "v"}\n'],
  ['{ "a": 1 }', '{ "a": 1, "m": {"k":"v"} }'],
])('sets one entry of %j and leaves the rest as it is', ([before, after]) => {
  expect(withEntry(before, ['m', 'k'], 'v', 'f')).toBe(after);
});

it('refuses an edit that would reach another entry, and keeps odd text as text', () => {
  expect(() => withEntry('m: &x\n  a: 1\nn: *x\n', ['m', 'k'], 'v', 'f')).toThrow('f: m.k cannot be set');
  expect(withEntry('m:\n  a: 1\n', ['m', 'x:: "y" #z'], 'a\n\nb: c', 'f')).toContain('#z');
});

it('builds again around an authored task, and never over it', async () => {
  const [repos, out] = [wireAndGateway(), folder()];
  const { dir } = await planned(repos, { out });
  const authorship = { taskWrittenBy: 'me', authored: { drafts: 1 }, waive: { 'a::b': 'Private.' } };
  await writeAuthored(dir, 'Mine.\n', withAuthorship(readFileSync(`${dir}/instance.yaml`, 'utf8'), authorship, ''));

  expect((await planned(repos, { out, image: 'another' })).manifest).toMatchObject({
    environment: { image: 'another' },
    waive: authorship.waive,
    metadata: { taskWrittenBy: 'me', authored: { drafts: 1 } },
  });
  expect((await planned([repos[1]], { out })).reason).toContain('authored for another solution/wire.patch');
  rmSync(`${dir}/instance.yaml`);
  expect((await planned(repos, { out })).reason).toContain('task.md was edited');
  expect(readFileSync(`${dir}/task.md`, 'utf8')).toBe('Mine.\n');
});
