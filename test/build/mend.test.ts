import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readRecipes } from '../../src/build/recipes.ts';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { hasBubblewrap } from '../support/machine.ts';
import { startProvider } from '../support/provider.ts';
import { candidatesFile, changed, manifestIn, nodeTest } from './support.ts';

const CHECK = nodeTest('splits cookies', "assert.deepEqual(require('..')('a;b'), ['a', 'b']);");
const WIRE = "exports.many = (text) => text.split(';');\n";
const GATEWAY = "module.exports = (text) => require('wire').many(text);\n";

/** Two repositories with no manifest, so that nothing can be inferred. */
function pair(name, testFile = 'test/many.test.js') {
  return [
    changed(`${name}/wire`, { 'index.js': '', 'other.js': '' }, { 'index.js': WIRE }),
    changed(`${name}/gateway`, { 'index.js': '' }, { 'index.js': GATEWAY, [testFile]: CHECK }),
  ];
}

const RUN = 'node --test --test-reporter=tap $LOCKSTEP_TESTS >"$REPORT"';
const LINKED = {
  setup: 'mkdir node_modules && ln -s ../../wire node_modules/wire',
  suites: [{ run: RUN, format: 'tap' }],
};

async function build(candidates, flags, env = {}) {
  const args = [
    'build',
    candidatesFile(...candidates),
    '--out',
    folder(),
    '--sandbox',
    'local',
    '--no-probe',
    '--json',
  ];
  const { json, stderr } = await lockstep([...args, ...flags], { env });
  expect(json, stderr).toBeDefined();
  return json.instances;
}

function answering(repo, recipe) {
  const text = JSON.stringify({ repos: { [repo]: recipe } });
  return ['--agent', 'command', '--agent-command', `cat >"$LOCKSTEP_ANSWERS/recipes.yaml" <<'END'\n${text}\nEND`];
}

describe.skipIf(!hasBubblewrap)('an agent that mends an environment', () => {
  // A scripted model: it proves the loop, and not that a real one can do the job.
  test('sees each failure from inside, never the solution, and its recipe serves the next commit', async () => {
    const look = { tools: [{ name: 'bash', args: { command: 'cat half-done wire/index.js gateway/test/*' } }] };
    const answer = (recipe) => JSON.stringify({ 'one/gateway': recipe });
    const failing = { ...LINKED, setup: 'echo "got this" "far" >../half-done; echo no such "tool"; false' };
    const replies = [answer({ biuld: '' }), answer(failing), look, answer(LINKED)];
    const asked = [];
    const provider = await startProvider(({ text }) =>
      text.includes('You repair') ? replies[asked.push(text) - 1] : 'No task',
    );
    const candidates = [
      { id: 'first', repos: pair('one') },
      { id: 'next', repos: pair('one', 'test/other.test.js') },
    ];
    const [first, next] = await build(candidates, ['--model', 'openai/scripted', '--concurrency', '1'], provider.env);
    provider.close();

    expect(asked).toEqual(
      ['known ecosystem', 'biuld', 'no such tool', 'got this far'].map((text) => expect.stringContaining(text)),
    );
    expect(asked.at(-1)).toContain('splits cookies');
    expect(asked.join()).not.toContain('text.split');
    expect(await readRecipes(path.join(first.dir, 'recipes.yaml'))).toMatchObject({ 'one/gateway': LINKED });
    expect(next.notes).toContainEqual(expect.stringContaining('wrote for a neighbouring commit'));
    expect(manifestIn(next.dir).metadata.environmentRepairedBy).toBe('openai/scripted');
    expect(readFileSync(path.join(next.dir, 'instance.yaml'), 'utf8')).toContain('LOCKSTEP_TESTS=test/other.test.js');
  });

  const reporting = (condition) => ({
    suites: [{ run: `${condition} && r=ok || r='not ok'; printf "1..1\\n$r 1 - joins\\n" >"$REPORT"`, format: 'tap' }],
  });
  const standIn = "echo \"exports.many = () => ['a', 'b']\" >node_modules/wire.js";
  test.for([
    ['reports no change', reporting('true'), 'no-target-tests'],
    [
      'reports on the patches, and not on the tests',
      reporting('grep -q many index.js && grep -q many ../wire/index.js'),
      'still pass in the suite',
    ],
    [
      'runs the tests, and lets a word in a patch decide them',
      { build: `mkdir node_modules; ! grep -q many ../wire/index.js || ${standIn}`, suites: LINKED.suites },
      'only adds comments',
    ],
    [
      'rewrites a repository in setup',
      { ...LINKED, setup: `${LINKED.setup} && echo 'exports.more = 1;' >../wire/other.js` },
      'its setup changes code: wire/other.js',
    ],
    [
      'holds the hidden tests',
      { ...LINKED, setup: `${LINKED.setup}\n: <<'TEXT'\n${CHECK}${WIRE}${GATEWAY}TEXT` },
      'holds lines of the hidden tests or the reference',
    ],
    [
      'runs a test of its own, where the hidden ones are in no language that can be made to fail',
      { ...LINKED, ...reporting(`node -e "process.exit(require('.')('a;b').length === 2 ? 0 : 1)"`) },
      'with every test file removed',
      'test/many.txt',
    ],
  ])('gets nothing for a recipe that %s', async ([, recipe, reason, testFile]) => {
    const [result] = await build([{ id: 'a', repos: pair('two', testFile) }], answering('two/gateway', recipe));
    expect(result).toMatchObject({ status: 'failed', step: 'verify', reason: expect.stringContaining(reason) });
  });
});
