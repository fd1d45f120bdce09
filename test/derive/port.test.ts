import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DIFFICULTIES } from '../../src/derive/outcome.ts';
import { readDrivers } from '../../src/derive/port/drivers.ts';
import { majorityOf } from '../../src/derive/port/port.ts';
import { declarationOf } from '../../src/languages/c/port.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { lockstep } from '../support/command.ts';
import { diff, folder } from '../support/files.ts';
import { executor, LOCAL } from '../support/instance.ts';
import { lacks } from '../support/machine.ts';
import { startProvider } from '../support/provider.ts';

const numbers = (count) => Array.from({ length: count }, (_, at) => ({ args: [String(at)] }));
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\r\n`).join('');

async function derive(library, flags, env) {
  const shared = [...LOCAL, '--repeat', '1', '--runs', '2', '--out', folder(), '--json'];
  const { json, stderr } = await lockstep(
    ['derive', 'port', path.join(folder(library), 'twice'), ...flags, ...shared],
    { env },
  );
  expect(json, stderr).toBeDefined();
  return json.instances;
}

describe.skipIf(lacks('python3'))('from Python', () => {
  test('a model writes drivers, cases that vary or throw are dropped, and judges vote', async () => {
    const source = `import os, sys, twice
print(os.urandom(9) if sys.argv[1] == "random" else twice.double(int(sys.argv[1])))`;
    const inputs = [...numbers(11), { args: ['random'] }, { args: ['x'] }, { args: ['1'] }];
    const samples = [
      { source, inputs },
      { source: `${source}\n`, inputs: numbers(1) },
      { source: 'print(1)', inputs },
    ];
    const provider = await startProvider(({ body }) =>
      JSON.stringify(body.model === 'writer' ? samples.shift() : { difficulty: body.model }),
    );
    onTestFinished(provider.close);
    const judges = ['hard', 'easy', 'hard'].flatMap((vote) => ['--judge', `openai/${vote}`]);
    const library = { 'twice/twice.py': 'def double(n):\n    """Doubles."""\n    return n * 2\n' };
    const flags = ['--to', 'javascript', '--model', 'openai/writer', ...judges];
    const [kept, few, idle] = await derive(library, flags, provider.env);

    expect(kept).toMatchObject({ id: 'twice-sample1-javascript', status: 'derived', difficulty: 'hard', tests: 10 });
    expect(kept.dropped.map(({ reason }) => reason)).toEqual([
      'its output varies',
      expect.stringContaining('ValueError'),
      'it repeats another',
    ]);
    const task = readFileSync(path.join(kept.dir, 'task.md'), 'utf8');
    expect(task).toMatch(/def double\(n\).*Doubles.*\$ node main.mjs 0\n0\n/s);
    expect(task).not.toMatch(/n \* 2|main.mjs 1/);
    expect(few.reason).toContain('1 of its cases are left');
    expect(idle.reason).toContain("calls 0 of the library's functions");
  });
});

describe.skipIf(lacks('cc', 'rustc', 'nm'))('from C', () => {
  test('bytes that are no text are kept, and a port may start no program', async () => {
    const library = {
      'twice/twice.h': '/* Doubles. */\nint twice(int n);\n',
      'twice/twice.c': 'int twice(int n) { return 2 * n; }\n',
      'twice/a_check.c': '#include "twice.c"\nint main(void) { return twice(0); }\n',
    };
    const driver = `#include <stdio.h>\n#include <stdlib.h>\n#include "twice.h"
int main(int argc, char **argv) { putchar(200 + twice(atoi(argv[1]))); return 0; }`;
    const drivers = folder({ 'byte.c': driver, 'byte.jsonl': `\uFEFF${lines(numbers(10))}` });
    const [result] = await derive(library, ['--to', 'rust', '--drivers', drivers]);
    expect(result).toMatchObject({ status: 'derived', difficulty: 'easy', tests: 10, dropped: [] });

    const instance = await loadInstance(result.dir);
    expect(instance.task).toContain('/* Doubles. */\nint twice(int n);');
    const patch = diff({}, { 'main.rs': 'fn main() { std::process::Command::new("true").status().unwrap(); }\n' });
    const { builds } = await executor().evaluate({ instance, patches: { twice: Buffer.from(patch) }, repeat: 1 });
    expect(builds).toMatchObject([{ ok: false, log: expect.stringContaining('may not start other programs') }]);
  });
});

test.each([
  [{}, /holds no driver/],
  [{ 'a.py': '' }, /a\.jsonl/],
  [{ 'a.py': '', 'a.jsonl': lines([{ args: [] }, { args: [1] }]) }, /a\.jsonl:2.*args/s],
  [{ 'a.py': '', 'a.jsonl': lines([{ name: 'x' }, { name: 'x' }]) }, /a\.jsonl:2: another case/],
])('bad drivers are refused by file and cause: %j', (files, message) =>
  expect(readDrivers(folder(files), ['python'])).rejects.toThrow(message),
);

test.each([
  [
    '/* Call add(1) first. */\n\n// Adds.\nstatic inline int\nadd(int (*f)(int)) { return 1; }',
    '// Adds.\nstatic inline int\nadd(int (*f)(int));',
  ],
  ['#define add(a, b) ((a) + (b))', '#define add(a, b);'],
  ['/*\nuse add(1)\n*/\nint f() {\n  return add(1);\n}', undefined],
])('a declaration comes with its comment and no body: %j', (text, expected) =>
  expect(declarationOf('add', text)).toBe(expected),
);

test('a majority always wins the vote', () => {
  const level = fc.constantFrom(...DIFFICULTIES);
  fc.assert(
    fc.property(level, fc.array(level), (winner, others) => {
      expect(majorityOf([...others.flatMap((vote) => [vote, winner]), winner])).toBe(winner);
    }),
  );
});
