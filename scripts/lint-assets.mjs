// Checks the Python, shell and JavaScript under assets/. A linter that is missing is skipped aloud, and in CI fails.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

/** Left out until they are rewritten. ShellCheck's own settings cannot name files. */
const UNCHECKED_SHELL = ['driver.sh', 'harbor/tools.sh', 'setup/go/setup.sh', 'setup/python.sh'];

const shellScripts = readdirSync('assets', { recursive: true })
  .filter((file) => /\.(ba)?sh$/.test(file) && !UNCHECKED_SHELL.includes(file))
  .map((file) => `assets/${file}`);

const CHECKS = [
  ['Python', 'ruff', ['check', '--quiet', '--no-cache', 'assets']],
  ['shell', 'shellcheck', shellScripts],
  ['JavaScript for Node', 'tsc', ['--project', 'tsconfig.assets.json']],
  ['JavaScript for the browser', 'tsc', ['--project', 'tsconfig.page.json']],
];

for (const [language, tool, args] of CHECKS) {
  const { error, status } = spawnSync(tool, args, { stdio: 'inherit' });
  if (error?.code === 'ENOENT') {
    console.error(`SKIPPED the ${language} under assets/: ${tool} is not on the PATH. See docs/development.md.`);
    if (process.env.LOCKSTEP_TEST_ALL) process.exitCode = 1;
  } else if (status !== 0) {
    console.error(`${tool} failed on the ${language} under assets/. ${error?.message ?? ''}`.trimEnd());
    process.exitCode = 1;
  }
}
