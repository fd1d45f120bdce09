import type { Readable } from 'node:stream';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import type { SandboxFile } from './sandbox.ts';

const BLOCK = 512;

type PackedFile = SandboxFile & { folder?: boolean; mode?: number; uid?: number; gid?: number };

export function packFiles(files: readonly PackedFile[]): Buffer {
  const blocks: Buffer[] = [];
  for (const { path, content, kind = 'file', folder, mode, uid = 0, gid = 0 } of files) {
    const link = kind === 'link';
    const names = { path, linkpath: link ? content.toString() : undefined };
    const header = new Header({
      ...names,
      type: link ? 'SymbolicLink' : folder ? 'Directory' : 'File',
      mode: mode ?? (kind === 'file' && !folder ? 0o644 : 0o755),
      size: link ? 0 : content.length,
      uid,
      gid,
      mtime: new Date(0),
    });
    if (header.encode()) blocks.push(new Pax(names).encode());
    if (header.block) blocks.push(header.block);
    if (!link) blocks.push(content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK));
  }
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}

export interface ArchiveEntry {
  path: string;
  /** A hard link's `target` is an earlier entry's path. */
  kind: 'file' | 'executable' | 'link' | 'hard-link';
  size: number;
  modified: number;
  target: string;
}

/** Gives each file and link to `visit`, which returns a function if it wants the content. Nothing touches the disk. */
export function readArchive(
  source: Readable,
  visit: (entry: ArchiveEntry) => ((content: Buffer) => void) | undefined,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true });
    parser.on('entry', (entry: ReadEntry) => {
      const described = describe(entry);
      const receive = described && visit(described);
      const chunks: Buffer[] = [];
      if (receive) entry.on('end', () => receive(Buffer.concat(chunks))).on('data', (chunk) => chunks.push(chunk));
      entry.resume();
    });
    let empty = true;
    source.on('data', (chunk: Buffer) => {
      empty = false;
      parser.write(chunk);
    });
    source.on('end', () => (empty ? resolve() : parser.end())).on('error', reject);
    parser.on('end', resolve).on('error', (error: Error) => {
      source.destroy();
      reject(error);
    });
  });
}

function describe(entry: ReadEntry): ArchiveEntry | undefined {
  const facts = { path: entry.path, size: entry.size, modified: Number(entry.mtime), target: entry.linkpath ?? '' };
  if (entry.type === 'SymbolicLink') return { ...facts, kind: 'link' };
  if (entry.type === 'Link') return { ...facts, kind: 'hard-link' };
  if (entry.type !== 'File') return undefined;
  return { ...facts, kind: (entry.mode ?? 0) & 0o100 ? 'executable' : 'file' };
}
