/** Keeps the start and the end of a stream, however long it gets. */
export class CappedLog {
  private readonly half: number;
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;

  constructor(maxBytes: number = 64 * 1024) {
    this.half = Math.floor(maxBytes / 2);
  }

  get bytesSeen(): number {
    return this.total;
  }

  add(chunk: Buffer): void {
    this.total += chunk.length;
    const room = this.half - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    if (chunk.length > room) this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-this.half);
  }

  toString(): string {
    const omitted = this.total - this.head.length - this.tail.length;
    if (omitted === 0) return Buffer.concat([this.head, this.tail]).toString();
    return `${this.head}\n[${omitted} bytes left out]\n${this.tail}`;
  }
}
