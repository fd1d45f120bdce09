import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { afterEach, expect, it, vi } from 'vitest';
import { micromambaFor } from '../../src/attempt/micromamba.ts';
import { proxyFor } from '../../src/model/proxy.ts';
import { folder } from '../support/files.ts';
import { listening, startGateway } from '../support/gateway.ts';

/** It passes on to ports of loopback alone. `seen` has each request's method, target and login. */
async function startProxy() {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push([method, url, atob(headers['proxy-authorization'].slice(6))]);
  const server = createServer((incoming, response) => {
    note(incoming);
    const { port, pathname: path } = new URL(incoming.url);
    const { method, headers } = incoming;
    const pass = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request({ host: '127.0.0.1', port, path, method, headers }, pass));
  }).on('connect', (incoming, socket) => {
    note(incoming);
    const target = connect(Number(incoming.url.split(':')[1]), '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => target.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(target).pipe(socket);
  });
  return { url: `http://me:p%40ss@127.0.0.1:${await listening(server)}`, seen };
}

afterEach(() => vi.unstubAllEnvs());

it.each([
  ['', true],
  ['*', false],
  ['other.example, corp.example', false],
  ['.CORP.example', false],
  ['*.corp.example:443', false],
  ['corp.example:8080', true],
  ['orp.example', true],
  ['10.0.0.0/8', true],
])('with NO_PROXY=%j, a name under corp.example goes through the proxy: %s', (NO_PROXY, proxied) => {
  const proxy = proxyFor(new URL('https://llm.corp.example'), { https_proxy: 'proxy.example:3128', NO_PROXY });
  expect(proxy).toBe(proxied ? 'http://proxy.example:3128' : undefined);
});

it.each([
  ['http://10.1.2.3:8000', '10.0.0.0/8'],
  ['http://[::1]:8000', '::1'],
])('%s is excepted by %s', (address, NO_PROXY) => {
  expect(proxyFor(new URL(address), { HTTP_PROXY: 'http://proxy.example', NO_PROXY })).toBeUndefined();
});

it('refuses a proxy that it cannot speak to, without showing it', () => {
  expect(() => proxyFor(new URL('https://a.example'), { HTTPS_PROXY: 'socks5://me:secret@b.example' })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ address\.$/,
  );
});

it.each([
  ['', 1],
  ['127.0.0.1', 0],
])('with NO_PROXY=%j, the gateway makes %i requests through HTTP_PROXY', async (NO_PROXY, count) => {
  const { url, seen } = await startProxy();
  const { provider, ask } = await startGateway(['Hi'], { env: { HTTP_PROXY: url, NO_PROXY } });
  expect((await ask({ stream: true })).text).toContain('[DONE]');
  expect(seen).toEqual(Array(count).fill(['POST', `${provider.url}/v1/chat/completions`, 'me:p@ss']));
});

it('asks HTTPS_PROXY for a tunnel to an https address', async () => {
  const [{ url, seen }, port] = await Promise.all([startProxy(), listening(createServer())]);
  const env = { HTTPS_PROXY: url, OPENAI_BASE_URL: `https://127.0.0.1:${port}`, LOCKSTEP_MODEL_RETRIES: '0' };
  await (await startGateway([], { env })).ask();
  expect(seen).toEqual([['CONNECT', `127.0.0.1:${port}`, 'me:p@ss']]);
});

it("reaches an allowed host through the host's proxy", async () => {
  const [{ url, seen }, open] = await Promise.all([
    startProxy(),
    listening(createServer((_, out) => out.end('inside'))),
  ]);
  const env = { http_proxy: url, https_proxy: url, no_proxy: 'other.example' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { port } = await startGateway([], { allow: [`127.0.0.1:${open}`] });
  const [plain] = await once(request({ port, path: `http://127.0.0.1:${open}/` }).end(), 'response');
  const [, socket] = await once(request({ port, method: 'CONNECT', path: `127.0.0.1:${open}` }).end(), 'connect');
  socket.write('GET / HTTP/1.0\r\n\r\n');
  expect([await readAll(plain), await readAll(socket)]).toEqual(['inside', expect.stringMatching(/inside$/)]);
  expect(seen.map(([method]) => method)).toEqual(['GET', 'CONNECT']);
});

it("fetches conda's client through the proxy from the user's mirror, and takes only the pinned file", async () => {
  const mirror = createServer(({ url }, out) =>
    out.writeHead(url === '/moved' ? 200 : 302, { location: '/moved' }).end('x'),
  );
  const [{ url, seen }, port] = await Promise.all([startProxy(), listening(mirror)]);
  const env = { HTTP_PROXY: url, CONDA_CHANNEL_ALIAS: `http://127.0.0.1:${port}/` };
  const options = { cacheDir: folder(), signal: new AbortController().signal };
  await expect(micromambaFor('Linux x86_64', options, env)).rejects.toThrow('expected digest');
  expect(seen.map(([, target]) => target)).toEqual([
    expect.stringMatching(/\d\/conda-forge\/linux-64\/micromamba-/),
    expect.stringMatching(/\/moved$/),
  ]);
});
