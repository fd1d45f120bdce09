import { expect, it } from 'vitest';
import { pythonRoots, standsInForRunner } from '../../src/languages/python/runner-stand-ins.ts';

const roots = pythonRoots([{ run: 'python -m pytest', dir: 'lib/packages/core' }], 'lib');

it.for(['argparse.py', 'json/__init__.py', 'packages/core/iniconfig.py', 'src/pytest/__main__.py', 'ast.abi3.so'])(
  '%s stands in for a part of the runner',
  (file) => expect(standsInForRunner(file, roots)).toBe(true),
);

it.for([
  'wire/types.py',
  'src/types.py',
  'packages/core/wire/json/__init__.py',
  'tokens.py',
  'json/schema.py',
  'json.js',
])("%s is the agent's to write", (file) => expect(standsInForRunner(file, roots)).toBe(false));

it('leaves the names of the standard library free where no suite runs Python', () => {
  expect(standsInForRunner('token.py', pythonRoots([{ run: 'node --test', dir: 'lib' }], 'lib'))).toBe(false);
});
