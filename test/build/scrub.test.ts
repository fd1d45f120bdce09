import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { secretLinesOf } from '../../src/analysis/leaks.ts';
import { scrub, solutionFinder } from '../../src/build/task/scrub.ts';

const SOLUTION = "const parts = text.split(options.cookieSeparator ?? ';');";
const secrets = {
  repos: ['wire'],
  commits: new Set(['abc1234']),
  people: ['Zoë Example', 'graph'],
  code: "@cached\nequal(home(), 'https://github.com/other/thing/issues/4');\nequal(from, 'noreply@corp.invalid');\nb0a710ad",
  isSolution: solutionFinder(secretLinesOf({ file: 'a.js', text: SOLUTION })),
  templateItems: new Set(['The gizmo was blessed']),
};

describe('scrubbing', () => {
  test.each([
    ['Split lists (#12)', 'Split lists'],
    ['Split lists. Fixes acme/wire#3 and #4.', 'Split lists.'],
    ['Done in 0123abc, see https://github.com/acme/wire/pull/3/files', 'Done'],
    ['Read [the fix](https://git.example/a/b/commit/1) now', 'Read the fix now'],
    ['Text\n\nSigned-off-by: Ann <ann@corp.invalid>\nRelated:\n- https://github.com/a/b/issues/1', 'Text'],
    [
      'Thanks to @ann-b for this, says Zoë Example, who has waited for it for a good many years',
      'for this, says someone, who has waited for it for a good many years',
    ],
    ['Mail ann@corp.invalid about /home/ann/app.js', 'Mail someone@example.com about /home/user/app.js'],
    ['Try:\n```diff\n-a\n+b\n```\nor\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\nEnd', 'Try:\n\nor\nEnd'],
    [`Like so:\n~~~js\n  ${SOLUTION}\n~~~\n${SOLUTION}`, 'Like so:'],
    ['Add [cookie\nlists](https://github.com/a/b) now (PR\n#12)', 'Add cookie lists now'],
    ['<!-- template -->Text\n- [x] I ran the tests', 'Text'],
    ['Split lists #12', 'Split lists'],
    ['Change the colour (#123)', 'Change the colour'],
    ['Split lists, see ``#123456``.', 'Split lists.'],
    ['Split lists (GH-12, PR 13, issue #14, wire#15, :pr:`16`)', 'Split lists'],
    ['Split lists as in `abc1234` and 4f9a2c1e.', 'Split lists as.'],
    ['Split lists.\n(cherry picked from commit 4f9a2c14f9a2c14f9a2c14f9a2c14f9a2c14f9a2)', 'Split lists.'],
    ['Split lists. Reverts def5678.', 'Split lists. Reverts.'],
    ['Split lists (@octocat), as @hubot suggested.\ncc @ann @bob', 'Split lists, as suggested.'],
    ['Split lists, reported by @graph.', 'Split lists.'],
    ['The fix is https://git.corp.invalid/acme/wire/pull/3', 'The fix is'],
    ['Split lists, see https://blog.corp.invalid/post.\n<https://chat.corp.invalid/t/1>', 'Split lists.'],
    ['Run:\n```\nget https://github.com/acme/wire/pull/3\n```', 'Run:\n```\nget https://example.com/\n```'],
    ['Text\nAuthor: Ann Other\nCc: ann@corp.invalid\nReviewer: @ann\nChange-Id: I0123456789ab', 'Text'],
    ["Text\nMerge branch 'main' into lists\nThanks for looking!", 'Text'],
    [
      'Text\n\n#### Checklist\n\n- [x] run `npm run test` and `npm run benchmark`\n- [ ] Tests and docs are added\n- [x] The gizmo was blessed\n- [x] Bug fix (non-breaking change which fixes an issue)\n- [x] I have signed the CLA',
      'Text',
    ],
    ['Checklist:\n- [x] Tests pass\n- [x] Empty lists give no cookie', 'Checklist:\n- [x] Empty lists give no cookie'],
  ])('%j', (text, expected) => {
    expect(scrub(text, secrets)).toBe(expected);
  });

  test.each([
    'Call `many()` of `@acme/wire` or @acme/wire, as `@decorator` and @cached do: [] and f() stay.',
    'Follow https://www.rfc-editor.org/rfc/rfc6265 for 1234567 cookies.',
    'Use it so:\n```js\nwire.many("a;b"); // #1\n```',
    'Accept ed25519 keys, and keys in ed25519 (ed25519) or secp256k1 form, up to 1e10000.',
    'The digest of nothing is da39a3ee5e6b4b0d3255bfef95601890afd80709, or d41d8cd98f00b204e9800998ecf8427e with MD5.',
    'A frame starts with `ca11ab1e`, then b0a710ad, then 0xdeadbeef1 or DEADBEEF1.',
    'Use #123456 for links, #000 for text and (#336699) for rules. The border colour is #333, not `#444`.',
    'Mark errors with #f00 or #900. The id 5d41402a must survive, and so must @since and @see.',
    'It should give https://github.com/other/thing/issues/3\nExpected:\n\nhttps://cdn.corp.invalid/a.png',
    'Read PKCS#8 keys from argument #2, and issue 2 requests.',
    'Objects carry @type and @context, and the @vocab key is kept.',
    'Support @layer, and whatever is annotated with @Nullable.',
    'The default must be https://api.corp.invalid/v2/#123, and users land on https://login.corp.invalid/start.',
    'Its homepage is https://github.com/acme/wire and `https://cdn.corp.invalid/a.js` is loaded.',
    'For bugs, home() gives https://github.com/other/thing/issues/4 and mails from noreply@corp.invalid.',
    'Import github.com/acme/wire/v2, and clone git@github.com:acme/wire.git.',
    'Author: required\nCc: optional\nContact: an e-mail address\nSort-by: name\nX-Powered-By: Express',
    'Requires:\n- [ ] Lists keep their order\n- [x] I can paste a list of cookies\n- [ ] `lint` exits with 2 on a bad list',
    'Merge options into defaults.\nMerge branch names that differ in case.\nThank you pages are not cached.',
    'A line `<!-- more -->` ends the excerpt, and `handlers[0](event)` or rows[0](x) is called.',
    '-----BEGIN PUBLIC KEY-----\n```html\n<!-- kept -->\n```',
  ])('keeps %j', (text) => {
    expect(scrub(text, secrets)).toBe(text);
  });

  test('no link, name or line of the reference survives among any words', () => {
    const leaks = [
      'https://github.com/acme/wire/pull/3',
      'acme/wire#3',
      'Zoë Example',
      'ann@corp.invalid',
      `\n${SOLUTION}\n`,
    ];
    const words = fc.array(fc.constantFrom(...leaks, 'see', '(', ')', '\n', '- ', '\n```\n', 'text.'));
    fc.assert(
      fc.property(words, (list) => !/github|Zoë|corp|cookieSeparator/.test(scrub(list.join(' '), secrets))),
      { seed: 1 },
    );
  });
});
