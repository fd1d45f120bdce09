import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { bundleCommand } from './bundle.mjs';

rmSync('dist', { recursive: true, force: true });
execFileSync('tsc', { stdio: 'inherit', shell: process.platform === 'win32' });
await bundleCommand('dist');
chmodSync('dist/cli/main.js', 0o755);
