import { expect, test } from 'vitest';
import { withoutProgress } from '../../src/git/mirror.ts';

test("a failed fetch is told by its errors, without git's progress", () => {
  const said =
    'remote: Enumerating objects: 32, done.\nremote: Counting objects:   3% (1/32)   \rremote: Counting objects: 100% (32/32), done.\n' +
    'remote: fatal: unable to read 8c9afa8\nReceiving objects:  29% (9/32)\rfatal: early EOF\n';
  expect(withoutProgress(said)).toBe('remote: fatal: unable to read 8c9afa8\nfatal: early EOF');
});
