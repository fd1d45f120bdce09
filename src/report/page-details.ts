import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { shortfalls } from '../audit/audit-record.ts';
import { groupBy } from '../common/collections.ts';
import { shorten } from '../common/text.ts';
import type { RunInstance } from '../instance/run.ts';
import { fitDetail, shortenPatch } from './fit-detail.ts';
import { readInstanceDetail } from './instance-detail.ts';
import type { LoadedRun, ReportInstance, Results, RunTrial } from './results.ts';
import { readTrialDetail } from './trial-detail.ts';

/** Characters of detail in one page, before compression. It is shared out among the trials. */
const PAGE_BUDGET = 40_000_000;
const MOST_PER_ITEM = 2_000_000;
const LEAST_PER_ITEM = 2000;
const CHUNK_ITEMS = 32;
const SUMMARY_CHARACTERS = 240;

/** Where the page finds a detail. */
interface Address {
  chunk: number;
  slot: number;
}

type InstanceRow = Pick<RunInstance, 'id' | 'kind' | 'category' | 'changed' | 'languages' | 'crossLanguage'> &
  Address & { audit: string[] };

type TrialRow = Pick<RunTrial, 'key' | 'instance' | 'agent' | 'attempt' | 'side' | 'status' | 'score' | 'flags'> &
  Address & { mode?: string; blame: string[]; summary: string };

/** A short row for each instance and trial, and their details in chunks that the page unpacks when one is opened. */
export interface PageDetails {
  instances: InstanceRow[];
  trials: TrialRow[];
  /** Each is a JSON array, gzipped and in base64. */
  chunks: string[];
}

class Chunks {
  readonly packed: Promise<string>[] = [];
  private open: unknown[] = [];

  add(detail: unknown): Address {
    const address = { chunk: this.packed.length, slot: this.open.push(detail) - 1 };
    if (this.open.length === CHUNK_ITEMS) this.close();
    return address;
  }

  close(): void {
    const zipping = promisify(gzip)(JSON.stringify(this.open), { level: 1, chunkSize: 256 * 1024 });
    this.packed.push(zipping.then((bytes) => bytes.toString('base64')));
    this.open = [];
  }
}

function budgetFor(count: number): number {
  return Math.max(LEAST_PER_ITEM, Math.min(MOST_PER_ITEM, Math.floor(PAGE_BUDGET / count)));
}

function trialRow(trial: RunTrial, address: Address): TrialRow {
  const { key, instance, agent, attempt, side, status, score, flags, failure, error } = trial;
  const reason = error ?? failure?.evidence[0]?.text ?? '';
  const summary = reason.length > SUMMARY_CHARACTERS ? `${reason.slice(0, SUMMARY_CHARACTERS)}…` : reason;
  const blame = failure?.blame ?? [];
  return { key, instance, agent, attempt, side, status, score, flags, mode: failure?.mode, blame, summary, ...address };
}

async function instanceRow(
  { folder }: LoadedRun,
  instance: ReportInstance,
  budget: number,
  chunks: Chunks,
): Promise<InstanceRow> {
  const { id, kind, category, changed, languages, crossLanguage } = instance;
  const detail = await readInstanceDetail(folder, instance);
  const address = chunks.add({
    ...detail,
    task: shorten(detail.task, budget),
    reference: detail.reference.map(({ repo, patch }) => ({ repo, patch: shortenPatch(patch, budget) })),
  });
  return {
    id,
    kind,
    category,
    changed,
    languages,
    crossLanguage,
    audit: instance.audit ? shortfalls(instance.audit) : [],
    ...address,
  };
}

export async function readPageDetails(results: Results): Promise<PageDetails> {
  const chunks = new Chunks();
  const [instanceBudget, trialBudget] = [budgetFor(results.instances.size * 4), budgetFor(results.trials.length)];
  const byInstance = groupBy(results.trials, (trial) => trial.instance);
  const instances: InstanceRow[] = [];
  const trials: TrialRow[] = [];
  for (const instance of results.instances.values()) {
    const runs = results.runs.filter(({ run }) => run.instances.some(({ id }) => id === instance.id));
    for (const loaded of runs) {
      if (loaded === runs[0]) instances.push(await instanceRow(loaded, instance, instanceBudget, chunks));
      // A damaged one is noted on the instance's page.
      const verification = await loaded.folder.readVerification(instance.id).catch(() => undefined);
      for (const trial of byInstance.get(instance.id)?.filter(({ run }) => run === loaded.name) ?? []) {
        const detail = await readTrialDetail(loaded.folder, trial, verification);
        trials.push(trialRow(trial, chunks.add(fitDetail(detail, trialBudget))));
      }
    }
  }
  chunks.close();
  return { instances, trials, chunks: await Promise.all(chunks.packed) };
}
