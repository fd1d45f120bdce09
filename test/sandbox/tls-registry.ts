import { once } from 'node:events';
import { createServer } from 'node:https';
import { makeAuthority } from '../../src/sandbox/downloads/authority.ts';

/** Answers with the path, how often that was asked for, and what the asker told it. `/cut…` breaks off the first time. */
export async function startRegistry(host = '127.0.0.1') {
  const authority = await makeAuthority();
  const counts = new Map();
  const server = createServer(await authority.identityFor(host), ({ url, headers }, response) => {
    counts.set(url, (counts.get(url) ?? 0) + 1);
    const text = [url, counts.get(url), headers.authorization, headers['x-say']].filter(Boolean).join(' ');
    if (url.startsWith('/cut') && counts.get(url) === 1) response.write(text, () => response.destroy());
    else response.end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://${host}:${server.address().port}`,
    certificate: authority.certificate,
    close: () => server.close().closeAllConnections(),
  };
}
