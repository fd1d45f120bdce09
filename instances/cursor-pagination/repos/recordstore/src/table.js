export class Table {
  #rows = new Map();

  constructor(rows = []) {
    for (const row of rows) this.insert(row);
  }

  get size() {
    return this.#rows.size;
  }

  insert(row) {
    if (!Number.isInteger(row.id) || row.id < 1) throw new TypeError('id must be a positive whole number');
    if (this.#rows.has(row.id)) throw new Error(`duplicate id ${row.id}`);
    this.#rows.set(row.id, { ...row });
  }

  remove(id) {
    return this.#rows.delete(id);
  }

  /** One page of rows, in the order of their ids. */
  list({ offset = 0, limit = 50 } = {}) {
    return this.#sorted().slice(offset, offset + limit);
  }

  #sorted() {
    return [...this.#rows.values()].sort((a, b) => a.id - b.id);
  }
}
