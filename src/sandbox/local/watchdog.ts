import { readdirSync, readFileSync, readlinkSync, statfsSync } from 'node:fs';

const INTERVAL_MS = 200;
const MAX_PROCESSES = 2048;
/** A throwaway workspace and /tmp live in memory too. A build may need this much there, whatever the limit. */
const MIN_FILE_BYTES = 4 * 1024 ** 3;

export interface Limits {
  memoryBytes: number;
  /** A folder of each file system of the sandbox that lives in memory. */
  inMemory: string[];
}

/** Gives `fallback` when the process has gone in the meantime. */
function whileAlive<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function pidsIn(proc: string): string[] {
  return whileAlive(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name));
}

function bytesIn(file: string, fields: RegExp): number {
  const text = whileAlive(() => readFileSync(file, 'utf8'), '');
  return [...text.matchAll(fields)].reduce((sum, [, kilobytes]) => sum + 1024 * Number(kilobytes), 0);
}

const resident = (dir: string): number => bytesIn(`${dir}/status`, /^Rss(?:Anon|Shmem):\s+(\d+)/gm);
/** Slower to read, but counts once the pages that forked processes share. */
const proportional = (dir: string): number => bytesIn(`${dir}/smaps_rollup`, /^Pss_(?:Anon|Shmem):\s+(\d+)/gm);

function bytesUsedIn(dir: string): number {
  const { blocks, bfree, bsize } = statfsSync(dir);
  return (blocks - bfree) * bsize;
}

/**
 * Limits a bubblewrap sandbox from outside, since control groups are rarely ours to make.
 * Over the memory limit its largest process is killed, as the kernel would. Over the other limits it is ended.
 */
export function watch(bubblewrap: number, limits: Limits, events: { end(): void; onMemoryKill(): void }): () => void {
  const look = (): void => {
    const init = whileAlive(() => readFileSync(`/proc/${bubblewrap}/task/${bubblewrap}/children`, 'utf8').trim(), '');
    const proc = `/proc/${init}/root/proc`;
    // Until its root is switched, that folder still shows the host.
    if (!init || namespaceOf(`${proc}/1`) !== namespaceOf(`/proc/${init}`)) return;
    const processes = pidsIn(proc).map((pid) => `${proc}/${pid}`);
    const files = limits.inMemory.reduce(
      (sum, dir) => sum + whileAlive(() => bytesUsedIn(`/proc/${init}/root${dir}`), 0),
      0,
    );
    if (processes.length > MAX_PROCESSES || files > Math.max(limits.memoryBytes, MIN_FILE_BYTES)) {
      events.end();
      return;
    }
    const exceeds = (size: typeof resident): boolean =>
      processes.reduce((sum, dir) => sum + size(dir), 0) > limits.memoryBytes;
    if (!exceeds(resident) || !exceeds(proportional)) return;
    events.onMemoryKill();
    killLargest(init);
  };
  const timer = setInterval(look, INTERVAL_MS).unref();
  return () => clearInterval(timer);
}

function namespaceOf(dir: string): string {
  return whileAlive(() => readlinkSync(`${dir}/ns/pid`), dir);
}

function killLargest(init: string): void {
  const namespace = namespaceOf(`/proc/${init}`);
  const [largest] = pidsIn('/proc')
    .filter((pid) => namespaceOf(`/proc/${pid}`) === namespace)
    .map((pid) => ({ pid, bytes: resident(`/proc/${pid}`) }))
    .sort((a, b) => b.bytes - a.bytes);
  if (largest) whileAlive(() => process.kill(Number(largest.pid), 'SIGKILL'), true);
}
