import { createHash } from 'node:crypto';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import unbzip2 from 'unbzip2-stream';
import { InfrastructureError } from '../instance/errors.ts';
import { agentThrough, proxyFor } from '../model/proxy.ts';
import { cachedFolder } from '../store/cache.ts';

const ARCHIVE = 'micromamba-2.9.0-0.tar.bz2';
const PROGRAM = 'bin/micromamba';
const SILENCE_MS = 60_000;
const MAX_REDIRECTS = 5;

/** By what `uname -sm` prints. Each needs only glibc 2.17. */
const BUILDS: Record<string, { platform: string; sha256: string }> = {
  'Linux x86_64': { platform: 'linux-64', sha256: '8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd' },
  'Linux aarch64': {
    platform: 'linux-aarch64',
    sha256: 'e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f',
  },
};

/** The path of conda's client for a machine. The host fetches it, since an old image may have no means to. */
export async function micromambaFor(
  machine: string,
  { cacheDir, signal }: { cacheDir: string; signal: AbortSignal },
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  const build = BUILDS[machine];
  if (!build) throw new InfrastructureError(`no build is known for ${machine}`);
  const channels = (env.MAMBA_CHANNEL_ALIAS || env.CONDA_CHANNEL_ALIAS || 'https://conda.anaconda.org').replace(
    /\/$/,
    '',
  );
  const folder = await cachedFolder(cacheDir, `tools/${build.sha256}`, async (dir) => {
    const archive = await download(new URL(`${channels}/conda-forge/${build.platform}/${ARCHIVE}`), env, signal);
    if (createHash('sha256').update(archive).digest('hex') !== build.sha256) {
      throw new InfrastructureError(`${ARCHIVE} does not have the expected digest`);
    }
    await pipeline(Readable.from([archive]), unbzip2(), extract({ cwd: dir }, [PROGRAM]));
  });
  return path.join(folder, PROGRAM);
}

/** Not with `fetch`, which uses no proxy. */
async function download(url: URL, env: NodeJS.ProcessEnv, signal: AbortSignal, redirects = 0): Promise<Buffer> {
  const proxy = proxyFor(url, env);
  const options = { agent: proxy ? await agentThrough(proxy, url) : undefined, signal, timeout: SILENCE_MS };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject);
    request.on('timeout', () => request.destroy(new Error(`${url.host} does not answer`)));
  });
  const [{ location }, body] = [response.headers, await buffer(response)];
  if (response.statusCode === 200) return body;
  if (location && redirects < MAX_REDIRECTS) return download(new URL(location, url), env, signal, redirects + 1);
  throw new InfrastructureError(`${url.host} answered with HTTP ${response.statusCode}`);
}
