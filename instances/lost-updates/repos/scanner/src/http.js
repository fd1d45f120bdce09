import { request } from 'node:http';
import { json } from 'node:stream/consumers';

/** Gives a function that sends one request. The names of the reply's headers are in lower case. */
export function connect(baseUrl) {
  return async (method, path, { body, headers } = {}) => {
    const response = await new Promise((resolve, reject) => {
      request(baseUrl + path, { method, headers, agent: false }, resolve).on('error', reject).end(JSON.stringify(body));
    });
    return { status: response.statusCode, headers: response.headers, body: await json(response) };
  };
}
