import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadInstance, loadInstances } from '../../src/store/instances.ts';
import { folder, writeFiles } from '../support/files.ts';
import { instanceFolder } from '../support/instance.ts';

const SHA = `1234e${'5'.repeat(35)}`;
const MANIFEST = `format: 1\nid: 3.10\nrepos:\n  lib:\n    url: ../lib\n    commit: ${SHA}\n    build: |\n      make\n      make é\nsuites:\n  - { name: s, run: true, format: tap }\n`;
const load = (text) => loadInstance(folder({ 'instance.yaml': text }));

describe('a manifest', () => {
  it('keeps what YAML would read as numbers as it was typed', async () => {
    expect((await load(MANIFEST)).manifest).toMatchObject({
      id: '3.10',
      repos: { lib: { commit: SHA } },
      suites: [{ run: 'true' }],
    });
  });

  it('reads a quoted number where a number is wanted', async () => {
    const quoted = `${MANIFEST.replace('format: 1', 'format: "1"')}limits: { testSeconds: '90' }\n`;
    expect((await load(quoted)).manifest).toMatchObject({ format: 1, limits: { testSeconds: 90 } });
  });

  it('reads the same however it was saved', async () => {
    const windows = MANIFEST.replaceAll('\n', '\r\n');
    const utf16 = Buffer.from(`\uFEFF${windows}`, 'utf16le');
    for (const saved of [`\uFEFF${MANIFEST}`, windows, utf16, Buffer.from(utf16).swap16()]) {
      expect((await load(saved)).manifest).toEqual((await load(MANIFEST)).manifest);
    }
  });

  it.for([
    [MANIFEST.replace('build:', 'biuld:'), /instance\.yaml:7: repos\.lib: unknown key "biuld"/],
    [MANIFEST.replace(SHA, 'main'), /instance\.yaml:6: repos\.lib\.commit: must be a full commit id/],
    [MANIFEST.replace('format: 1', 'format: 2'), /instance\.yaml:1: format: .*reads format 1/],
    [MANIFEST.replace('  lib:', '  ../lib:'), /may hold only letters/],
    [MANIFEST.replace('name: s', 'name: s, dir: ../..'), /must stay inside/],
    [`${MANIFEST}id: again\n`, /instance\.yaml:12: this is not valid YAML/],
    [Buffer.from(MANIFEST, 'latin1'), /instance\.yaml:9: this is not valid UTF-8/],
    ['', /id: is missing/],
  ])('is refused with its file, line and cause (%#)', async ([text, message]) => {
    await expect(load(text)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  });
});

describe('an instance folder', () => {
  it('may not hold a solution for an unknown repository', async () => {
    await expect(loadInstance(instanceFolder({ files: { 'solution/lbi.patch': 'x' } }))).rejects.toThrow(
      /lbi\.patch: expected .* lib, app/,
    );
  });

  it('may not lead outside, unless the user allows it', async () => {
    const dir = instanceFolder({ manifest: { repos: { app: { path: 'link' } } } });
    symlinkSync(folder({ secret: 'x' }), `${dir}/link`);
    await expect(loadInstance(dir)).rejects.toThrow(/--allow-host-access/);
    expect((await loadInstance(dir, { allowHostAccess: true })).id).toBe('example');
  });

  it('has a digest that follows what can change a verdict, and nothing else', async () => {
    const digestWith = async (files) => (await loadInstance(instanceFolder({ files }))).digest;
    const plain = await digestWith({});
    expect(await digestWith({ 'verification.json': '{}', 'notes.md': 'x' })).toBe(plain);
    for (const file of ['task.md', 'repos/lib/x', 'solution/lib/x', 'tests/app/x'])
      expect(await digestWith({ [file]: 'x' })).not.toBe(plain);
  });

  it('is found at any depth, once, and never under the same id as another', async () => {
    const manifest = readFileSync(`${folder({ m: MANIFEST })}/m`, 'utf8');
    const root = folder({
      'a b/é/instance.yaml': manifest,
      'old/.lockstep-ignore': '',
      'old/x/instance.yaml': manifest,
    });
    expect(await loadInstances([root, `${root}/a b/é/instance.yaml`])).toHaveLength(1);
    writeFiles(root, { 'old/.lockstep-ignore': null });
    await expect(loadInstances([root])).rejects.toThrow(/both have the id/);
  });
});
