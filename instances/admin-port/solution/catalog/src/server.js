import { once } from 'node:events';
import { createServer } from 'node:http';

const PRODUCTS = [
  { sku: 'kettle', cents: 2400 },
  { sku: 'teapot', cents: 1800 },
];

async function listen(host, port, answer) {
  const server = createServer((request, response) => {
    const body = request.method === 'GET' ? answer(request.url) : undefined;
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(server.listen(Number(port), host), 'listening');
  return server;
}

export async function start({ HOST = '127.0.0.1', PORT = '8080', ADMIN_PORT }) {
  let served = 0;
  const metrics = (url) => (url === '/metrics' ? `catalog_requests_total ${served}\n` : undefined);
  const admin = ADMIN_PORT ? await listen(HOST, ADMIN_PORT, metrics) : undefined;
  const site = await listen(HOST, PORT, (url) => {
    served++;
    return url === '/products' ? JSON.stringify(PRODUCTS) : undefined;
  });
  return { site, admin };
}
