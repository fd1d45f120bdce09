import { describe, expect, test } from 'vitest';
import { loadInstance } from '../../src/store/instances.ts';
import { folder } from '../support/files.ts';
import { executor } from '../support/instance.ts';
import { IMAGE, SANDBOXES } from '../support/machine.ts';

function instanceOf(run, cases, limits = {}) {
  const suites = [{ name: 'main', dir: 'app', run, format: 'cases' }];
  const manifest = { format: 1, id: 'cases', repos: { app: { empty: true } }, environment: { image: IMAGE }, suites };
  const files = cases && { 'cases.jsonl': cases.map((each) => JSON.stringify(each)).join('\n') };
  return loadInstance(folder({ 'instance.yaml': JSON.stringify({ ...manifest, limits }), ...files }));
}

describe.each(SANDBOXES)('in the %s sandbox', (sandbox) => {
  const outcomes = async (instance) =>
    (await executor({ sandbox }).evaluate({ instance: await instance, patches: {}, repeat: 1 })).tests;

  test('input arrives as it is, and standard output alone is compared, byte for byte', async () => {
    const [awkward, long] = ['\'$(id)\' "a"\\n\r\n-é', 'x'.repeat(300_000)];
    const tests = await outcomes(
      instanceOf('echo noise >&2; [ "$1" != byte ] || printf "\\377"; printf "%s|" "$@"; cat; exit 3', [
        { name: 'awkward', args: [awkward, ''], stdin: awkward, stdout: `${awkward}||${awkward}` },
        { name: 'long', stdin: long, stdout: `|${long}` },
        { name: 'byte', args: ['byte'], stdoutBase64: Buffer.from('\xffbyte|', 'latin1').toString('base64') },
        { name: 'other byte', args: ['byte'], stdout: '\uFFFDbyte|' },
        { name: 'newline', stdout: '|\n' },
      ]),
    );
    expect(Object.values(tests).map(({ status }) => status)).toEqual([
      'passed',
      'passed',
      'passed',
      'failed',
      'failed',
    ]);
    expect(tests['main::newline'].message).toContain('differs at byte 1');
  });

  test('what is expected never enters the sandbox', async () => {
    const search =
      'grep -rhso "only-on-the-[h]ost" "$WORKSPACE" "$(dirname "$0")"; env | grep -o "only-on-the-[h]ost"; echo looked';
    const tests = await outcomes(instanceOf(search, [{ name: 'a', stdout: 'only-on-the-host\n' }]));
    expect(tests['main::a'].message).toContain('printed  "looked\\n"');
  });
});

test('a hang fails its case, and those that the suite has no time for', async () => {
  const cases = ['a', 'b'].map((name) => ({ name, stdout: '' }));
  const instance = await instanceOf('sleep 600', cases, { testSeconds: 1 });
  const { tests, suites } = await executor().evaluate({ instance, patches: {}, repeat: 1 });
  expect(Object.values(tests)).toMatchObject([{ status: 'failed' }, { status: 'failed', unreached: true }]);
  expect(suites[0].timedOut).toBe(true);
});

test.each([
  [undefined, /cases\.jsonl/],
  [[{ name: 'a' }], /cases\.jsonl:1.*exactly one of stdout/s],
  [[{ name: 'a', stdout: '', suite: 'other' }], /no suite "other"/],
  [[{ name: 'a', stdout: '', stdin: '\0' }], /zero byte/],
  [['a', 'a'].map((name) => ({ name, stdout: '' })), /cases\.jsonl:2: another case/],
])('bad cases are refused when the instance is loaded: %j', (cases, message) =>
  expect(instanceOf('true', cases)).rejects.toThrow(message),
);
