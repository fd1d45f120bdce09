import { once } from 'node:events';
import { createServer } from 'node:net';
import { parseAllowedHost } from '../../src/model/allowed-hosts.ts';
import { Doorway } from '../../src/model/doorway.ts';
import { endpointOf } from '../../src/model/endpoint.ts';
import { Gateway } from '../../src/model/gateway.ts';
import { startProvider } from './provider.ts';

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

export async function startGateway(script, { model = 'openai/m', allow = [], env, ...options } = {}) {
  const provider = await startProvider(script);
  const halts = [];
  const silent = { onChange() {}, onDelay() {}, log() {} };
  const endpoint = endpointOf(model, { ...provider.env, ...env });
  const gateway = new Gateway({ endpoint, limits: {}, onHalt: (halt) => halts.push(halt), ...silent, ...options });
  const doorway = new Doorway({ gateway, allowed: allow.map(parseAllowedHost), log() {} });
  const port = await listening(createServer({ allowHalfOpen: true }, (socket) => doorway.accept(socket)));
  const post = (path, body, { key = doorway.key, signal, headers } = {}) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, ...headers },
      body: JSON.stringify(body),
      signal,
    });
  const ask = async (body = {}) => {
    const response = await post(CHAT, { messages: [], ...body });
    return { status: response.status, text: await response.text() };
  };
  return { provider, gateway, halts, port, post, ask };
}

export const CHAT = '/v1/chat/completions';
