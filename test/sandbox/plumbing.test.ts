import { execFileSync } from 'node:child_process';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { packFiles, readArchive } from '../../src/sandbox/archive.ts';
import { CappedLog } from '../../src/sandbox/capped-log.ts';
import { demultiplex } from '../../src/sandbox/docker/streams.ts';
import { frameSplitter } from '../../src/sandbox/frames.ts';
import { commandLine } from '../../src/sandbox/shell-words.ts';

const bytes = fc.uint8Array({ maxLength: 200 }).map((array) => Buffer.from(array));
const chunkSize = fc.integer({ min: 1, max: 40 });

function chunksOf(whole, size) {
  return Array.from({ length: Math.ceil(whole.length / size) }, (_, index) =>
    whole.subarray(index * size, (index + 1) * size),
  );
}

it('finds every frame however the stream is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(bytes, fc.nat(255))), chunkSize, (replies, size) => {
      const found = [];
      let data = [];
      const feed = frameSplitter(
        'token',
        (chunk) => data.push(chunk),
        (value) => {
          found.push([Buffer.concat(data), value]);
          data = [];
        },
      );
      const stream = Buffer.concat(replies.flatMap(([body, value]) => [body, Buffer.from(`\x1etoken${value}\n`)]));
      for (const chunk of chunksOf(stream, size)) feed(chunk);
      expect(found).toEqual(replies);
    }),
  );
});

it("separates the engine's two streams however they are cut", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.constantFrom(1, 2), bytes)), chunkSize, async (parts, size) => {
      const stream = Buffer.concat(
        parts.flatMap(([kind, body]) => [Buffer.from([kind, 0, 0, 0, 0, 0, 0, body.length]), body]),
      );
      const sinks = [new PassThrough(), new PassThrough()];
      demultiplex(Readable.from(chunksOf(stream, size)), ...sinks);
      const sent = (wanted) => Buffer.concat(parts.filter(([kind]) => kind === wanted).map(([, body]) => body));
      expect(await Promise.all(sinks.map(buffer))).toEqual([sent(1), sent(2)]);
    }),
  );
});

it('reads back what it packs', async () => {
  const name = fc.string({
    unit: fc.constantFrom('a', 'é', ' ', '-'),
    minLength: 1,
    maxLength: 150,
    size: 'large',
  });
  const file = fc.record({ path: name, content: bytes, kind: fc.constantFrom('file', 'executable') });
  await fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 1 }), async (files) => {
      const read = [];
      await readArchive(
        Readable.from(packFiles(files)),
        ({ path, kind }) =>
          (content) =>
            read.push({ path, kind, content }),
      );
      expect(read).toEqual(files);
    }),
    { numRuns: 30 },
  );
});

it('caps a log without losing its ends', () => {
  fc.assert(
    fc.property(fc.string({ size: 'medium' }), chunkSize, (text, size) => {
      const log = new CappedLog(20);
      for (const chunk of chunksOf(Buffer.from(text), size)) log.add(chunk);
      const cut = `${text.slice(0, 10)}\n[${text.length - 20} bytes left out]\n${text.slice(-10)}`;
      expect(log.toString()).toBe(text.length <= 20 ? text : cut);
    }),
  );
});

it('quotes any text as one word of a real shell', () => {
  const words = [
    ...fc.sample(fc.string(), 200),
    ...fc.sample(fc.string({ unit: 'grapheme' }), 50),
    '',
    '\n',
    '~',
    'a=b',
  ];
  expect(execFileSync('sh', ['-c', `printf '%s\\0' ${commandLine(words)}`], { encoding: 'utf8' })).toBe(
    `${words.join('\0')}\0`,
  );
});
