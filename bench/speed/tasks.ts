import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';

/** One repository `app`, whose `answer.js` must come to export 42. */
export interface Task {
  name: string;
  /** As an instance folder. */
  dir: string;
  /** The repository's files, hidden tests included. */
  files: Record<string, string>;
  /** Run in the repository. They write TAP to $REPORT. */
  commands: string;
  /** A right answer that differs from every other, so that no cache can help. */
  patch(): string;
}

const TEST_COMMAND = 'node --test --test-reporter=tap --test-reporter-destination="$REPORT" test/*.test.js';
const ANSWER_TEST = `require('node:test')('answers', () => require('node:assert').equal(require('../answer.js'), 42));\n`;

export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), text);
  }
}

function makeTask(name: string, root: string, image: string, extra: Record<string, string>, build?: string): Task {
  const dir = path.join(root, name);
  const base = { 'answer.js': 'module.exports = 0;\n', ...extra };
  const patch = (): string =>
    `diff --git a/answer.js b/answer.js\n--- a/answer.js\n+++ b/answer.js\n@@ -1 +1 @@\n-module.exports = 0;\n+module.exports = 42; // ${Math.random()}\n`;
  writeFiles(path.join(dir, 'app'), base);
  writeFiles(dir, {
    'task.md': 'Make answer.js export 42.\n',
    'solution/app.patch': patch(),
    'tests/app/test/answer.test.js': ANSWER_TEST,
    'instance.yaml': stringify({
      format: 1,
      id: name,
      kind: 'single',
      repos: { app: { path: 'app', build } },
      environment: { image },
      suites: [{ name: 'app', dir: 'app', run: TEST_COMMAND, format: 'tap' }],
    }),
  });
  const commands = [build, TEST_COMMAND].filter(Boolean).join(' && ');
  return { name, dir, files: { ...base, 'test/answer.test.js': ANSWER_TEST }, commands, patch };
}

export function tinyTask(root: string, image: string): Task {
  return makeTask('tiny', root, image, {});
}

/** The size of a small library: 400 modules, a build step, and 400 tests in 20 files. */
export function realisticTask(root: string, image: string): Task {
  const files: Record<string, string> = {
    'build.js': `require('node:fs').cpSync('src', 'dist', { recursive: true });\n`,
    '.gitignore': 'dist\n',
  };
  for (let file = 0; file < 20; file++) {
    const tests = Array.from({ length: 20 }, (_, index) => {
      const id = file * 20 + index;
      files[`src/key${id}.js`] =
        `module.exports = (text) => require('node:crypto').pbkdf2Sync(text, '${id}', 20000, 16, 'sha256');\n`;
      return `test('key ${id}', () => assert.equal(require('../dist/key${id}.js')('x').length, 16));\n`;
    });
    files[`test/keys${file}.test.js`] =
      `const test = require('node:test');\nconst assert = require('node:assert');\n${tests.join('')}`;
  }
  return makeTask('realistic', root, image, files, 'node build.js');
}
