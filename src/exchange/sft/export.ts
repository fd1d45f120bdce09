import { mkdir, open, realpath, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../instance/errors.ts';
import { contentText, type Trajectory, trajectorySchema } from '../../instance/trajectory.ts';
import { isScored, type Trial } from '../../instance/trial.ts';
import { groupBy } from '../../report/group.ts';
import { mean } from '../../report/statistics.ts';
import { randomId, unlessMissing } from '../../store/files.ts';
import { readJsonIfPresent } from '../../store/input.ts';
import { readRecords } from '../../store/records.ts';
import { RunFolder } from '../../store/run-folder.ts';
import { messagesOf, toolsOf } from './chat.ts';
import {
  DEFAULT_THRESHOLDS,
  difficultyOf,
  EQUAL_WEIGHTS,
  fitWeights,
  normalise,
  type Signals,
  type Thresholds,
  thresholdAt,
  type Weights,
} from './filter.ts';

export interface SftOptions {
  out: string;
  thresholds?: Thresholds | undefined;
  /** A file of `{ harder, easier }`, to which the weights are fitted. */
  comparisons?: string | undefined;
}

export interface SftResult {
  kept: number;
  dropped: Record<'unscored' | 'noTrajectory' | 'belowThreshold', number>;
  weights: Weights;
  instances: { id: string; difficulty: number; threshold: number; signals: Signals }[];
}

/** Trajectories are large, so each is read again when it is written. */
interface Entry {
  folder: RunFolder;
  trial: Trial;
  /** Null without a trajectory. */
  effort: { steps: number; repairs: number } | null;
}

const comparisonSchema = z.object({ harder: z.string(), easier: z.string() });
/** How the agents' tools, and common programs, say that a command failed. */
const FAILURE = /\b(exit (status|code)|exited with code|returncode)\W{1,3}[1-9]|^Traceback \(|^\[Stopped after/im;

/** Writes the trajectories that are good enough for their instance's difficulty, one conversation a line. */
export async function exportSft(runs: readonly string[], options: SftOptions): Promise<SftResult> {
  const { out, thresholds = DEFAULT_THRESHOLDS, comparisons } = options;
  if ((await unlessMissing(stat(out)))?.isDirectory())
    throw new InputError(`${out} is a folder, and --out must name a file`);
  const all = await readEntries(runs);
  const scored = all.filter(({ trial }) => isScored(trial));
  const recorded = scored.filter(({ effort }) => effort);
  const signals = new Map<string, Signals>();
  for (const [id, own] of groupBy(recorded, ({ trial }) => trial.instance)) signals.set(id, await signalsOf(own));
  const normalised = normalise(signals);
  const weights = comparisons === undefined ? EQUAL_WEIGHTS : await fitTo(comparisons, normalised);
  const difficulty = (id: string): number => difficultyOf(normalised.get(id) ?? EQUAL_WEIGHTS, weights);
  const threshold = (id: string): number => thresholdAt(difficulty(id), thresholds);

  const kept = recorded.filter(({ trial }) => (trial.score ?? 0) >= threshold(trial.instance));
  if (kept.length > 0) await writeConversations(out, kept, difficulty);
  const dropped = {
    unscored: all.length - scored.length,
    noTrajectory: scored.length - recorded.length,
    belowThreshold: recorded.length - kept.length,
  };
  const instances = [...signals].map(([id, own]) => ({
    id,
    difficulty: difficulty(id),
    threshold: threshold(id),
    signals: own,
  }));
  return { kept: kept.length, dropped, weights, instances };
}

async function readEntries(runs: readonly string[]): Promise<Entry[]> {
  const [entries, seen] = [[] as Entry[], new Set<string>()];
  for (const folder of runs.map((dir) => new RunFolder(dir))) {
    const trials = await folder.readTrials(await folder.readRun());
    if (seen.size === seen.add(await realpath(folder.dir)).size) throw new InputError(`${folder.dir} is named twice`);
    for (const trial of trials) {
      const trajectory = isScored(trial) ? await trajectoryOf({ folder, trial }) : undefined;
      entries.push({
        folder,
        trial,
        effort: trajectory && messagesOf(trajectory).length > 0 ? effortIn(trajectory) : null,
      });
    }
  }
  return entries;
}

function trajectoryOf({ folder, trial }: Pick<Entry, 'folder' | 'trial'>): Promise<Trajectory | undefined> {
  return readJsonIfPresent(folder.trialFile(trial.id, 'trajectory.json'), trajectorySchema);
}

/** A repair is a step that follows a failed command. */
function effortIn({ steps }: Trajectory): Entry['effort'] {
  const own = steps.filter(({ source }) => source === 'agent');
  const failed = own
    .slice(0, -1)
    .filter(({ observation }) => observation?.results.some(({ content }) => FAILURE.test(contentText(content))));
  return { steps: own.length, repairs: failed.length };
}

async function signalsOf(entries: readonly Entry[]): Promise<Signals> {
  const average = (read: (entry: Entry) => number | null | undefined): number =>
    mean(entries.map((entry) => read(entry) ?? 0)) ?? 0;
  const [first] = entries;
  const reference = Object.values((await first?.folder.readReference(first.trial.instance)) ?? {}).join('');
  return {
    steps: average(({ effort }) => effort?.steps),
    repairs: average(({ effort }) => effort?.repairs),
    lines: reference.match(/^[+-](?!\+\+ |-- )/gm)?.length ?? 0,
    passRate: average(({ trial }) => trial.score),
  };
}

async function fitTo(file: string, normalised: ReadonlyMap<string, Signals>): Promise<Weights> {
  const pairs = (await readRecords(file, comparisonSchema, 'harder')).map(({ value, where }) => {
    const find = (id: string): Signals => {
      const signals = normalised.get(id);
      if (!signals) throw new InputError(`${where}: these runs have no scored trajectory on the instance ${id}`);
      return signals;
    };
    return { harder: find(value.harder), easier: find(value.easier) };
  });
  return fitWeights(pairs);
}

async function writeConversations(
  out: string,
  kept: readonly Entry[],
  difficulty: (id: string) => number,
): Promise<void> {
  await mkdir(path.dirname(out), { recursive: true });
  const temporary = path.join(path.dirname(out), `.${randomId()}.tmp`);
  const file = await open(temporary, 'w');
  try {
    for (const entry of kept) {
      const { instance, agent, attempt, model, score } = entry.trial;
      const messages = messagesOf((await trajectoryOf(entry)) ?? { steps: [] });
      const about = { instance, agent, attempt, model, score, difficulty: difficulty(instance) };
      await file.appendFile(`${JSON.stringify({ format: 1, ...about, messages, tools: toolsOf(messages) })}\n`);
    }
    await rename(temporary, out);
  } finally {
    await file.close();
    await rm(temporary, { force: true });
  }
}
