import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { folder } from './files.ts';

/** Real wheels of uv, pytest and the build backends, which .ci/setup/35-python.sh downloads. */
export const TOOL_WHEELS = process.env.LOCKSTEP_TEST_WHEELS;

/** A release with one module. */
export function wheel(name, version, source, { requires = [], date = '2020-01-01' } = {}) {
  const info = `${name}-${version}.dist-info`;
  const fields = ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${version}`];
  const dir = folder({
    [`${name}.py`]: source,
    [`${info}/METADATA`]: [...fields, ...requires.map((each) => `Requires-Dist: ${each}`), ''].join('\n'),
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: `${name}.py,,\n`,
  });
  const file = path.join(dir, `${name}-${version}-py3-none-any.whl`);
  execFileSync('python3', ['-m', 'zipfile', '-c', file, `${name}.py`, info], { cwd: dir });
  return { file, date };
}

/** A package index on loopback, with the tools and these releases. Gives `env`, which points setup at it. */
export async function startIndex(releases) {
  const tools = readdirSync(TOOL_WHEELS).map((name) => ({ file: path.join(TOOL_WHEELS, name), date: '2020-01-01' }));
  const all = [...tools, ...releases].map((release) => ({ ...release, filename: path.basename(release.file) }));
  const server = createServer(({ url }, response) => {
    const [, kind, name] = url.split('/');
    const download = all.find(({ filename }) => kind === 'files' && filename === name);
    if (download) return response.end(readFileSync(download.file));
    const files = all
      .filter(({ filename }) => filename.split('-')[0].toLowerCase().replaceAll('_', '-') === name)
      .map(({ filename, date }) => ({
        filename,
        url: `/files/${filename}`,
        hashes: {},
        'upload-time': new Date(date),
      }));
    response.writeHead(files.length > 0 ? 200 : 404, { 'content-type': 'application/vnd.pypi.simple.v1+json' });
    return response.end(JSON.stringify({ meta: { 'api-version': '1.1' }, name, files }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/simple/`;
  const env = {
    PIP_INDEX_URL: url,
    UV_DEFAULT_INDEX: url,
    PIP_EXTRA_INDEX_URL: url,
    UV_EXTRA_INDEX_URL: url,
    UV_INDEX: url,
  };
  return { env, close: () => server.close().closeAllConnections() };
}
