import { stringify } from 'smol-toml';
import { memoryBytes } from '../../instance/manifest.ts';
import { WORKSPACE } from '../../sandbox/session.ts';
import { sha256 } from '../../store/files.ts';
import { packageVersion } from '../../store/package.ts';
import type { Verified } from '../verified.ts';
import { RUN } from './places.ts';

const SPARE_SECONDS = 300;

/** Harbor's names are narrower than ours. The hash keeps two ids apart that would come to the same. */
export function taskName(id: string): string {
  const name = id.replace(/[^a-zA-Z0-9._-]|\.(?=\.)/g, '-').replace(/^[^a-zA-Z0-9]+/, '');
  return name === id ? id : [name, sha256(id).slice(0, 8)].filter(Boolean).join('-');
}

export function taskToml({ instance, verification }: Verified): string {
  const { id, digest, manifest, services } = instance;
  const { limits, kind, category, suites } = manifest;
  const builds = Object.values(manifest.repos).filter(({ build }) => build).length;
  const repos = Object.entries(manifest.repos).map(([name, { url, commit }]) => ({
    name,
    ...(url && { url, commit }),
  }));
  return `${stringify({
    schema_version: '1.4',
    task: { name: `lockstep/${taskName(id)}`, keywords: [kind, ...(category ? [category] : [])] },
    metadata: {
      lockstep: {
        format: 1,
        version: packageVersion(),
        id,
        digest,
        verdict: verification.verdict,
        changed: verification.changed,
        repos,
      },
    },
    agent: { timeout_sec: limits.agentSeconds },
    verifier: {
      // Each step has its own limit, past which it is a result. Harbor's would make it an error.
      timeout_sec: 2 * (builds + suites.length + services.length) * limits.testSeconds + SPARE_SECONDS,
      environment_mode: 'separate',
      collect: [{ command: `${RUN} collect`, timeout_sec: 3 * SPARE_SECONDS, user: 'root' }],
    },
    environment: {
      build_timeout_sec: limits.setupSeconds + (builds + services.length) * limits.testSeconds + SPARE_SECONDS,
      memory_mb: Math.ceil(memoryBytes(limits.memory) / 1024 ** 2),
      workdir: WORKSPACE,
    },
  })}\n`;
}
