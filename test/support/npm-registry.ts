import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { create } from 'tar';
import { folder } from './files.ts';

/** A release made of a package.json and these files. */
export function release(manifest, files = {}, date = '2020-01-01') {
  return { dir: folder({ 'package.json': JSON.stringify(manifest), ...files }), date };
}

/** The release that an installed program, such as pnpm, came from. */
export function releaseOf(program) {
  const file = realpathSync(execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim());
  return { dir: path.resolve(file, '../..'), date: '2020-01-01' };
}

/** An npm registry on loopback. Gives `env`, which points setup at it, and `close()`. */
export async function startRegistry(releases) {
  const answers = new Map();
  const server = createServer(({ url }, response) => {
    const answer = answers.get(decodeURIComponent(url).slice(1));
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' });
    response.end(Buffer.isBuffer(answer) ? answer : JSON.stringify(answer ?? { error: 'not found' }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;

  for (const { dir, date } of releases) {
    const manifest = JSON.parse(readFileSync(path.join(dir, 'package.json'), 'utf8'));
    const { name, version } = manifest;
    const file = path.join(folder(), 'package.tgz');
    create({ sync: true, gzip: { level: 1 }, cwd: dir, prefix: 'package', file }, readdirSync(dir));
    const tarball = readFileSync(file);
    const address = `${name}/-/${path.basename(name)}-${version}.tgz`;
    const digest = (algorithm, encoding) => createHash(algorithm).update(tarball).digest(encoding);
    const dist = {
      tarball: url + address,
      shasum: digest('sha1', 'hex'),
      integrity: `sha512-${digest('sha512', 'base64')}`,
    };
    const { versions, time } = answers.get(name) ?? {};
    answers.set(address, tarball);
    answers.set(name, {
      name,
      'dist-tags': { latest: version },
      versions: { ...versions, [version]: { ...manifest, dist } },
      time: { ...time, [version]: new Date(date).toISOString() },
    });
  }
  return { url, env: { npm_config_registry: url }, close: () => server.close().closeAllConnections() };
}
