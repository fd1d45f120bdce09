import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { OrderBook } from './book.js';
import { route } from './routes.js';

const book = new OrderBook();

async function answer(request) {
  try {
    return route(book, request.method, request.url, JSON.parse((await text(request)) || '{}'));
  } catch (error) {
    console.error(error);
    return [500, { error: 'internal error' }];
  }
}

createServer(async (request, response) => {
  const [status, body] = await answer(request);
  console.log(`${request.method} ${request.url} ${status}`);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 8410), process.env.HOST ?? '127.0.0.1');
