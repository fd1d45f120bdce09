import { OrderError } from './book.js';

const ROUTES = {
  'POST /orders': (book, { body }) => [201, book.place(body)],
  'GET /orders/:id': (book, { id }) => [200, book.get(id)],
  'POST /orders/:id/ship': (book, { id }) => [200, book.ship(id)],
};

/** Gives the status and the body of the reply. */
export function route(book, method, path, body) {
  const handler = ROUTES[`${method} ${path.replace(/\d+/, ':id')}`];
  if (!handler) return [404, { error: `no route for ${method} ${path}` }];
  try {
    return handler(book, { id: Number(/\d+/.exec(path)?.[0]), body });
  } catch (error) {
    if (error instanceof OrderError) return [error.status, { error: error.message }];
    throw error;
  }
}
