import { request } from 'node:http';
import { json } from 'node:stream/consumers';

export class OrdersClient {
  constructor(baseUrl) {
    this.baseUrl = baseUrl;
  }

  place(item, quantity) {
    return this.#send('POST', '/orders', { item, quantity });
  }

  get(id) {
    return this.#send('GET', `/orders/${id}`);
  }

  ship(id) {
    return this.#send('POST', `/orders/${id}/ship`);
  }

  async #send(method, path, body) {
    const response = await new Promise((resolve, reject) => {
      request(this.baseUrl + path, { method, agent: false }, resolve).on('error', reject).end(JSON.stringify(body));
    });
    const reply = await json(response);
    const status = response.statusCode;
    if (status < 400) return reply;
    throw Object.assign(new Error(`${method} ${path} answered ${status}: ${reply.error}`), { status });
  }
}
