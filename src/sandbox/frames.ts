const MARK = 0x1e;
const NEWLINE = 0x0a;
const MAX_FRAME_BYTES = 64;

/**
 * Splits a byte stream into data and frames. A frame is `\x1e<token><number>\n`.
 * The token is random, so data that looks like a frame stays data.
 */
export function frameSplitter(
  token: string,
  onData: (chunk: Buffer) => void,
  onFrame: (value: number) => void,
): (chunk: Buffer) => void {
  const opening = Buffer.from(`\x1e${token}`);
  let held: Buffer = Buffer.alloc(0);
  return (chunk) => {
    let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (;;) {
      const start = rest.indexOf(opening);
      const end = start < 0 ? -1 : rest.indexOf(NEWLINE, start);
      if (end < 0) break;
      if (start > 0) onData(rest.subarray(0, start));
      onFrame(Number(rest.toString('latin1', start + opening.length, end)));
      rest = rest.subarray(end + 1);
    }
    // What may be the start of a frame waits for the next chunk.
    const mark = rest.lastIndexOf(MARK);
    const keep = mark >= 0 && rest.length - mark < MAX_FRAME_BYTES ? mark : rest.length;
    if (keep > 0) onData(rest.subarray(0, keep));
    held = rest.subarray(keep);
  };
}
