import { mkdtempSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { inject } from 'vitest';

// No test may reach a default socket, a registry, a provider, GitHub, or the user's own cache.
const root = inject('temporaryRoot');
process.env.DOCKER_HOST = inject('dockerHost') ?? `unix://${root}/no-engine.sock`;
process.env.DOCKER_CONFIG = path.join(root, 'no-docker-config');
process.env.LOCKSTEP_PULL = 'never';
process.env.LOCKSTEP_CACHE = mkdtempSync(path.join(root, 'cache-'));
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|GOOGLE|GEMINI|GITHUB|GH)_/.test(name)) delete process.env[name];
}

fc.configureGlobal({ seed: 20_261_225 });
