import { randomBytes } from 'node:crypto';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { type AllowedHost, isAllowed } from './allowed-hosts.ts';
import { PROVIDERS } from './endpoint.ts';
import type { Gateway } from './gateway.ts';
import { withoutVersion } from './protocols/routes.ts';
import { agentThrough, proxyFor, tunnelThrough } from './proxy.ts';
import { type AnswerSink, refuse } from './sink.ts';

const MAX_REQUEST_BYTES = 64 * 1024 * 1024;
const TUNNEL_OPEN = 'HTTP/1.1 200 Connection Established\r\n\r\n';

export interface DoorwayOptions {
  gateway: Gateway | undefined;
  allowed: readonly AllowedHost[];
  log(line: string): void;
}

/**
 * What a sandbox can reach, as HTTP: the gateway, and a proxy to the allowed hosts.
 * It listens on no port of the host, and serves only the connections that are handed to it.
 */
export class Doorway {
  /** Good for this trial alone. */
  readonly key = `sk-lockstep-${randomBytes(16).toString('hex')}`;
  readonly #options: DoorwayOptions;
  readonly #server = http.createServer();

  constructor(options: DoorwayOptions) {
    this.#options = options;
    this.#server.on(
      'connect',
      (request, socket, head) =>
        void this.#tunnel(request, socket, head).catch(() => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')),
    );
    this.#server.on('request', (request, response) => {
      this.#serve(request, response).then(
        (whole) => (whole ? response.end() : response.socket?.end()),
        () => response.destroy(),
      );
    });
  }

  accept(connection: Duplex): void {
    this.#server.emit('connection', connection);
  }

  /** The variables that lead an agent here, given the address at which its sandbox finds us. */
  variables(url: string, direct: readonly string[]): Record<string, string> {
    const variables: [string, string][] = [];
    for (const [provider, facts] of this.#options.gateway ? Object.entries(PROVIDERS) : []) {
      const address = provider === 'openai' ? url + facts.version : url;
      for (const name of facts.urlVariables) variables.push([name, address]);
      // Anthropic's clients complain when they are given a token as well as a key.
      for (const name of facts.keyVariables) if (name !== 'ANTHROPIC_AUTH_TOKEN') variables.push([name, this.key]);
    }
    if (this.#options.allowed.length > 0) {
      const proxy = { http_proxy: url, https_proxy: url, no_proxy: ['localhost', '127.0.0.1', ...direct].join(',') };
      for (const [name, value] of Object.entries(proxy)) variables.push([name, value], [name.toUpperCase(), value]);
      variables.push(['NODE_USE_ENV_PROXY', '1']);
    }
    return Object.fromEntries(variables);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { gateway } = this.#options;
    const { url: path = '', headers, method } = request;
    const sink: AnswerSink = {
      begin: (status, type) => response.writeHead(status, { 'content-type': type }),
      write: (text) => response.write(text),
      hungUp: () => request.socket.destroyed || !request.socket.writable,
    };
    if (!path.startsWith('/')) return this.#proxy(request, response, sink);
    if (!gateway) return refuse(sink, 404, 'This run has no model. Give --model.');
    if (!this.#hasKey(request)) return refuse(sink, 401, "This is not the trial's key.");
    if (method === 'GET' && withoutVersion(path.split('?')[0] ?? '') === '/models')
      return listModel(sink, gateway.model.name);
    if (method !== 'POST') return refuse(sink, headers.upgrade ? 426 : 404, 'A call to a model is a POST.');
    const body = await readBody(request);
    return body === undefined
      ? refuse(sink, 413, 'The request is too large.')
      : gateway.call({ path, headers, body }, sink);
  }

  #hasKey({ headers, url = '' }: IncomingMessage): boolean {
    const inQuery = new URLSearchParams(url.split('?')[1]).get('key');
    const bearer = headers.authorization?.replace(/^Bearer +/i, '');
    return [bearer, headers['x-api-key'], headers['x-goog-api-key'], inQuery].includes(this.key);
  }

  #allows(url: URL | undefined): url is URL {
    if (url?.protocol === 'http:' && isAllowed(this.#options.allowed, url.hostname, Number(url.port || 80)))
      return true;
    this.#options.log(`Refused a connection to ${url?.host ?? 'a malformed address'}.`);
    return false;
  }

  async #proxy(request: IncomingMessage, response: ServerResponse, sink: AnswerSink): Promise<boolean> {
    const url = parseUrl(request.url ?? '');
    if (!this.#allows(url)) return refuse(sink, 403, 'This host is not allowed.');
    const proxy = proxyFor(url, process.env);
    const agent = proxy ? await agentThrough(proxy, url) : false;
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const headers = { ...request.headers, host: url.host };
      const outgoing = http.request(url, { method: request.method, headers, agent }, resolve);
      response.on('close', () => outgoing.destroy());
      request.pipe(outgoing.on('error', reject));
    });
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    return new Promise((resolve) => pipeline(answer, response, (error) => resolve(!error)));
  }

  async #tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => {});
    const url = parseUrl(`http://${request.url}`);
    if (!this.#allows(url)) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.unshift(head);
    const port = Number(url.port || 80);
    const proxy = proxyFor(new URL(`https://${url.hostname}:${port}`), process.env);
    if (!proxy) return joinTo(socket, url.hostname, port, TUNNEL_OPEN);
    const server = await tunnelThrough(proxy, `${url.hostname}:${port}`);
    socket.write(TUNNEL_OPEN);
    pipeline(socket, server, socket, () => {});
  }
}

/** Joins a connection to a server as the host sees it. `greeting` is sent once that server has answered. */
export function joinTo(connection: Duplex, host: string, port: number, greeting = ''): void {
  const server = connect({ host, port, allowHalfOpen: true }, () => {
    connection.write(greeting);
    connection.pipe(server).pipe(connection);
  });
  server.on('error', () => connection.destroy());
  connection.on('close', () => (connection.readableEnded ? server.end() : server.destroy()));
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function listModel(sink: AnswerSink, id: string): true {
  sink.begin(200, 'application/json');
  sink.write(JSON.stringify({ object: 'list', data: [{ id, object: 'model' }], models: [{ name: `models/${id}` }] }));
  return true;
}

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return size <= MAX_REQUEST_BYTES ? Buffer.concat(chunks).toString() : undefined;
}
