import { once } from 'node:events';
import http, { type Agent, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { BlockList, isIP, type Socket } from 'node:net';
import { InputError } from '../instance/errors.ts';

/** The proxy through which the host reaches an address, by the variables that curl reads. It may hold a password. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const exceptions = read('NO_PROXY').match(/[^\s,]+/g) ?? [];
  const given = read(name);
  if (!given || exceptions.some((exception) => covers(exception.toLowerCase(), url))) return undefined;
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(proxy) && /^https?:/i.test(proxy)) return proxy;
  throw new InputError(`${name} must be an http:// or https:// address.`);
}

/** `*`, a domain with all that is under it, or an address, each with a port or without; or a range of addresses. */
function covers(exception: string, url: URL): boolean {
  const bare = (host: string): string => host.replace(/^\[|\]$/g, '');
  const host = bare(url.hostname);
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (isIP(network)) {
    const [range, family] = [new BlockList(), isIP(network) === 4 ? 'ipv4' : 'ipv6'] as const;
    range.addSubnet(network, Math.min(Number(bits), family === 'ipv4' ? 32 : 128), family);
    return range.check(host, family);
  }
  const [, name = exception, port] = (!isIP(exception) && /^(.+):(\d+)$/.exec(exception)) || [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  return name === '*' || `.${host}`.endsWith(`.${bare(name).replace(/^\*?\./, '')}`);
}

export async function agentThrough(proxy: string, url: URL): Promise<Agent> {
  return url.protocol === 'https:'
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
}

/** A connection to `HOST:PORT`. */
export async function tunnelThrough(proxy: string, target: string): Promise<Socket> {
  const { protocol, origin, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const headers = { host: target, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
  const request = (protocol === 'https:' ? https : http).request(origin, { method: 'CONNECT', path: target, headers });
  const [{ statusCode }, socket, head] = (await once(request.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered with HTTP ${statusCode}`);
}
