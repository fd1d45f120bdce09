export class OrderError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class OrderBook {
  #orders = new Map();

  place({ item, quantity }) {
    if (!item) throw new OrderError(400, 'an item is required');
    if (!Number.isInteger(quantity) || quantity < 1) throw new OrderError(400, 'quantity must be at least 1');
    const order = { id: this.#orders.size + 1, item, quantity, status: 'placed' };
    this.#orders.set(order.id, order);
    return order;
  }

  get(id) {
    const order = this.#orders.get(id);
    if (!order) throw new OrderError(404, 'no such order');
    return order;
  }

  ship(id) {
    const order = this.get(id);
    order.status = 'shipped';
    return order;
  }
}
