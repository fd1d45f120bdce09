import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';

// npm passes --global on to the install that prepares a git URL, which then gets no dependencies.
if (process.env.npm_config_global === 'true' && !existsSync('node_modules')) {
  console.error(
    'npm cannot install this globally from git. Run `npm pack URL`, then `npm install --global` on its file.',
  );
  process.exit(1);
}
const { bundleCommand } = await import('./bundle.mjs');

rmSync('dist', { recursive: true, force: true });
execFileSync('tsc', { stdio: 'inherit', shell: process.platform === 'win32' });
await bundleCommand('dist');
chmodSync('dist/cli/main.js', 0o755);
