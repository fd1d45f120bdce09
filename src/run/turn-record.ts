import { rm } from 'node:fs/promises';
import type { Progress } from '../attempt/job.ts';
import { pendingTrial, type Trial } from '../instance/trial.ts';
import { writeAtomically, writeJson } from '../store/files.ts';
import type { RunFolder } from '../store/run-folder.ts';
import { spentOn } from './budget.ts';

/** Keeps a trial's folder up with an agent's turn, so that even a killed run leaves its steps and its spending. */
export class TurnRecord {
  trial: Trial;
  readonly #folder: RunFolder;
  #turn: string | undefined;
  #unsaved: Progress | undefined;
  #saving: Promise<void> = Promise.resolve();

  constructor(trial: Trial, folder: RunFolder) {
    this.trial = trial;
    this.#folder = folder;
  }

  /** Of progress that comes faster than it can be written, only the latest is. */
  update(progress: Progress): void {
    const isNewTurn = this.#turn === undefined || this.#turn !== progress.turn;
    const abandoned = isNewTurn ? spentOn(this.trial) : (this.trial.abandonedCostUsd ?? 0);
    const { id, instance, agent, attempt, side } = this.trial;
    this.trial = {
      ...pendingTrial({ id, instance, agent, attempt, side }),
      ...progress.effort,
      // It marks a turn whose patches are on disk, so the caller sets it.
      stopReason: null,
      ...(abandoned > 0 && { abandonedCostUsd: abandoned }),
    };
    this.#turn = progress.turn;
    this.#unsaved = progress;
    this.#saving = this.#saving.catch(() => {}).then(() => this.#save());
    this.#saving.catch(() => {});
  }

  saved(): Promise<void> {
    return this.#saving;
  }

  async #save(): Promise<void> {
    const [progress, trial, folder] = [this.#unsaved, this.trial, this.#folder];
    if (!progress) return;
    if (progress.trajectory) await writeJson(folder.trialFile(trial.id, 'trajectory.json'), progress.trajectory);
    const logFile = folder.trialFile(trial.id, 'agent.log');
    await (progress.log ? writeAtomically(logFile, progress.log) : rm(logFile, { force: true }));
    await folder.writeTrial(trial);
    if (this.#unsaved === progress) this.#unsaved = undefined;
  }
}
