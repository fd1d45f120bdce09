import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folder } from '../support/files.ts';

const FAULTY = [
  "read('package.json');",
  'read(`$' + '{dir}/App.csproj`);',
  String.raw`/(^|\/)go\.(mod|sum)$/.test(file);`,
  String.raw`/\.[cm]?[jt]sx?$/.test(file);`,
  "file.endsWith('.rb');",
  "language === 'python';",
  "['go', 'rust'].includes(language);",
  "switch (ecosystem) { case 'maven': }",
  "const quotes = { php: 1, 'c++': 2 };",
  "type Target = 'swift';",
  "languageNamed('java');",
  "import { go } from '../languages/go/index.ts';",
];

const SOUND = `// A comment may speak of package.json and of 'python'.
import { looseJson } from '../languages/shared/loose.ts';
program.command('go');
request.do === 'shell';
read(packagePath('package.json'), 'assets/driver.sh', 'instance.yaml');
note('Written in Python or go');`;

test('the check names each line that knows of a language, and no other', () => {
  const text = FAULTY.join('\n');
  const root = folder({ 'build/a.ts': text, 'build/b.ts': SOUND, 'languages/go/a.ts': text, 'suites/a.ts': text });
  const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/check-languages.ts', root], {
    encoding: 'utf8',
  });
  expect(new Set(stderr.match(/^\S+:\d+/gm))).toEqual(new Set(FAULTY.map((_, at) => `build/a.ts:${at + 1}`)));
  expect(status).toBe(1);
});
