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

export async function start({ HOST = '127.0.0.1', PORT = '8080' }) {
  let served = 0;
  const site = await listen(HOST, PORT, (url) => {
    if (url === '/metrics') return `catalog_requests_total ${served}\n`;
    served++;
    return url === '/products' ? JSON.stringify(PRODUCTS) : undefined;
  });
  return { site };
}
