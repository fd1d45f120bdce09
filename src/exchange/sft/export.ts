import { z } from 'zod';
import { passesAudit, someAudited } from '../../audit/audit-record.ts';
import { groupBy } from '../../common/collections.ts';
import { changedLineCount } from '../../git/diff.ts';
import { InputError } from '../../instance/errors.ts';
import { contentText, type Trajectory, type TrajectoryStep } from '../../instance/trajectory.ts';
import { isScored, type Trial } from '../../instance/trial.ts';
import { combineRuns, type LoadedRun, loadRuns, type ReportInstance } from '../../report/results.ts';
import { mean } from '../../report/statistics.ts';
import { checkOutFile, writeAtomically } from '../../store/files.ts';
import { readRecords } from '../../store/records.ts';
import type { RunFolder } from '../../store/run-folder.ts';
import { type Conversation, messagesOf, shapesOf, toolsOf } from './chat.ts';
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
  audited?: boolean | undefined;
  onSkip(text: string): void;
}

export interface SftResult {
  kept: number;
  dropped: Record<'notAudited' | 'unscored' | 'noTrajectory' | 'belowThreshold', number>;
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

const ROUNDING = 1e-9;
const comparisonSchema = z.object({ harder: z.string(), easier: z.string() });
/** How the agents' tools, and common programs, say that a command failed. */
const FAILURE = /\b(exit (status|code)|exited with code|returncode)\W{1,3}[1-9]|^Traceback \(|^\[Stopped after/im;

/** Writes the trajectories that are good enough for their instance's difficulty, one conversation a line. */
export async function exportSft(runs: readonly string[], options: SftOptions): Promise<SftResult> {
  const { out, thresholds = DEFAULT_THRESHOLDS, comparisons } = options;
  await checkOutFile(out);
  const results = combineRuns(await loadRuns(runs));
  const audited = options.audited && auditedOnly(results.instances.values(), options.onSkip);
  const all = await readEntries(results.runs, ({ instance }) => !audited || audited.has(instance));
  const scored = all.filter(({ trial }) => isScored(trial));
  const recorded = scored.filter(({ effort }) => effort);
  const signals = new Map<string, Signals>();
  for (const [id, own] of groupBy(recorded, ({ trial }) => trial.instance))
    signals.set(id, await signalsOf(own, results.instances.get(id)));
  const normalised = normalise(signals);
  const weights = comparisons === undefined ? EQUAL_WEIGHTS : await fitTo(comparisons, normalised);
  const difficulty = (id: string): number => difficultyOf(normalised.get(id) ?? EQUAL_WEIGHTS, weights);
  const threshold = (id: string): number => thresholdAt(difficulty(id), thresholds);

  const kept = recorded.filter(({ trial }) => (trial.score ?? 0) >= threshold(trial.instance) - ROUNDING);
  if (kept.length > 0)
    await writeConversations(out, kept, (entry) => conversationOf(entry, difficulty(entry.trial.instance)));
  const dropped = {
    notAudited: results.trials.length - all.length,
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

/** As `run --audited`: only instances that passed an audit, in the version that was run. */
function auditedOnly(instances: Iterable<ReportInstance>, onSkip: SftOptions['onSkip']): Set<string> {
  const passed = [...instances].filter(({ id, audit }) => passesAudit(id, audit, onSkip));
  return new Set(someAudited(passed).map(({ id }) => id));
}

async function readEntries(runs: readonly LoadedRun[], isWanted: (trial: Trial) => boolean): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const { folder, trials } of runs) {
    for (const trial of trials.filter(isWanted)) {
      const trajectory = isScored(trial) ? await folder.readTrajectory(trial.id) : undefined;
      const effort = trajectory && messagesOf(trajectory).length > 0 ? effortIn(trajectory) : null;
      entries.push({ folder, trial, effort });
    }
  }
  return entries;
}

/** A repair is a step that follows a failed command. An agent without tool calls is told of one as a user's message. */
function effortIn({ steps }: Trajectory): Entry['effort'] {
  const followsFailure = (before: TrajectoryStep | undefined): boolean => {
    const told =
      before?.source === 'user' ? [before.message] : before?.observation?.results.map(({ content }) => content);
    return told?.some((content) => FAILURE.test(contentText(content))) ?? false;
  };
  const own = [...steps.keys()].filter((at) => steps[at]?.source === 'agent');
  return { steps: own.length, repairs: own.slice(1).filter((at) => followsFailure(steps[at - 1])).length };
}

async function signalsOf(entries: readonly Entry[], instance: ReportInstance | undefined): Promise<Signals> {
  const average = (read: (entry: Entry) => number | null | undefined): number =>
    mean(entries.map((entry) => read(entry) ?? 0)) ?? 0;
  const [first] = entries;
  const reference = Object.values((await first?.folder.readReference(first.trial.instance)) ?? {}).join('');
  // A derived instance knows its library's size. Its reference also holds documents and lock files, or is a replay.
  const lines = instance?.metadata.lines;
  return {
    steps: average(({ effort }) => effort?.steps),
    repairs: average(({ effort }) => effort?.repairs),
    lines: typeof lines === 'number' && lines >= 0 ? lines : changedLineCount(reference),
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

type Reader = (entry: Entry) => Promise<Conversation>;

async function conversationOf({ folder, trial }: Entry, difficulty: number): Promise<Conversation> {
  const { instance, agent, attempt, model, score } = trial;
  const messages = messagesOf((await folder.readTrajectory(trial.id)) ?? { steps: [] });
  return { format: 1, instance, agent, attempt, model, score, difficulty, messages, tools: toolsOf(messages) };
}

/** Hugging Face's loader infers its columns from the first 10 MB, and fails on a field or a type that comes later. */
async function newShapesFirst(entries: readonly Entry[], read: Reader): Promise<Entry[]> {
  const [seen, first, rest] = [new Set<string>(), [] as Entry[], [] as Entry[]];
  for (const entry of entries) {
    const known = seen.size;
    for (const shape of shapesOf(await read(entry))) seen.add(shape);
    (seen.size > known ? first : rest).push(entry);
  }
  return [...first, ...rest];
}

async function writeConversations(out: string, kept: readonly Entry[], read: Reader): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for (const entry of await newShapesFirst(kept, read)) yield `${JSON.stringify(await read(entry))}\n`;
  }
  await writeAtomically(out, lines());
}
