import { blobId, type Changes, sameEntry, writeBlob } from '../git/changes.ts';
import { MODE, type TreeEntry } from '../git/objects.ts';
import { isTooLong } from '../git/writable.ts';
import { InfrastructureError } from '../instance/errors.ts';
import { type ArchiveEntry, readArchive } from '../sandbox/archive.ts';
import { EXPIRED, within } from '../sandbox/deadline.ts';
import type { Session } from '../sandbox/sandbox.ts';

const MIB = 1024 * 1024;
const LIMITS = { newFile: 20 * MIB, trackedFile: 200 * MIB, newBytes: 200 * MIB, newFiles: 50_000, seconds: 900 };

export interface SnapshotSource {
  name: string;
  store: string;
  /** These are taken whatever the ignore rules say. */
  files: ReadonlyMap<string, TreeEntry>;
  isIgnored(file: string): boolean;
}

export interface Snapshot {
  files: Map<string, TreeEntry>;
  /** Files that were not read, with enough to tell whether they change. */
  skipped: Map<string, { reason: 'ignored' | 'too-large'; stamp: string }>;
  /** The repository's own `.git/index`. */
  index?: Buffer;
}

/** The bytes of a repository's files in a session. Commits play no part, so it does not matter what was done to `.git`. */
export async function takeSnapshot(session: Session, source: SnapshotSource): Promise<Snapshot> {
  let reader = await readPass(session, source, new Set());
  // A hard link's bytes come under the first name they have, which may have been passed over as ignored.
  if (reader.missedTargets.size > 0) reader = await readPass(session, source, reader.missedTargets);
  for (const content of reader.unsaved) await writeBlob(source.store, content);
  return reader.snapshot;
}

/** What changed between two snapshots. A file that grew too large to read is left as it was. */
export function changesBetween(before: ReadonlyMap<string, TreeEntry>, after: Snapshot): Changes {
  const changes = new Map<string, TreeEntry | null>();
  for (const [file, entry] of after.files) if (!sameEntry(entry, before.get(file))) changes.set(file, entry);
  for (const file of before.keys()) if (!after.files.has(file) && !after.skipped.has(file)) changes.set(file, null);
  return changes;
}

async function readPass(session: Session, source: SnapshotSource, linkTargets: ReadonlySet<string>): Promise<Reader> {
  const reader = new Reader(source, linkTargets);
  const archive = await session.exportRepo(source.name);
  const done = await within(
    LIMITS.seconds,
    readArchive(archive, (entry) => reader.visit(entry)),
  );
  if (done !== EXPIRED) return reader;
  archive.destroy();
  throw new InfrastructureError(`reading ${source.name} back took more than ${LIMITS.seconds} s`);
}

class Reader {
  readonly snapshot: Snapshot = { files: new Map(), skipped: new Map() };
  readonly unsaved: Buffer[] = [];
  readonly missedTargets = new Set<string>();
  private readonly source: SnapshotSource;
  private readonly linkTargets: ReadonlySet<string>;
  private readonly submodules: string[] = [];
  private readonly seen = new Map<string, TreeEntry>();
  private newBytes = 0;
  private newFiles = 0;

  constructor(source: SnapshotSource, linkTargets: ReadonlySet<string>) {
    this.source = source;
    this.linkTargets = linkTargets;
    for (const [file, entry] of source.files) {
      if (entry.mode !== MODE.submodule) continue;
      this.submodules.push(`${file}/`);
      this.snapshot.files.set(file, entry);
    }
  }

  visit(entry: ArchiveEntry): ((content: Buffer) => void) | undefined {
    const file = entry.path.slice(entry.path.indexOf('/') + 1);
    if (file === '.git/index' && entry.size <= LIMITS.newFile)
      return (content) => {
        this.snapshot.index = content;
      };
    if (!entry.path.includes('/') || /(^|\/)\.git(\/|$)/i.test(file)) return undefined;
    const reason = this.whySkip(file, entry.size);
    if (reason) this.snapshot.skipped.set(file, { reason, stamp: `${entry.size} ${entry.modified}` });
    if (reason && (entry.size > LIMITS.newFile || !this.linkTargets.has(entry.path))) return undefined;
    return (content) => {
      const stored = this.store(file, entry, content);
      if (!stored) {
        this.missedTargets.add(entry.target);
        this.snapshot.skipped.set(file, { reason: 'too-large', stamp: entry.target });
        return;
      }
      this.seen.set(entry.path, stored);
      if (!reason) this.snapshot.files.set(file, stored);
    };
  }

  private store(file: string, { kind, target }: ArchiveEntry, body: Buffer): TreeEntry | undefined {
    if (kind === 'hard-link') return this.seen.get(target);
    const content = kind === 'link' ? Buffer.from(target) : body;
    const oid = blobId(content);
    if (this.source.files.get(file)?.oid !== oid) this.unsaved.push(content);
    return { mode: MODE[kind], oid };
  }

  private whySkip(file: string, size: number): 'ignored' | 'too-large' | undefined {
    if (this.source.files.has(file)) return size > LIMITS.trackedFile ? 'too-large' : undefined;
    if (this.source.isIgnored(file) || this.submodules.some((dir) => file.startsWith(dir))) return 'ignored';
    if (size > LIMITS.newFile || isTooLong(file)) return 'too-large';
    if (this.newBytes + size > LIMITS.newBytes || this.newFiles >= LIMITS.newFiles) return 'too-large';
    this.newBytes += size;
    this.newFiles++;
    return undefined;
  }
}
