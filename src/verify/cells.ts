import { everySuite, type Limits, type Pace, pacesOf, scopeFor } from '../evaluate/patience.ts';
import { cellKey, planCells } from '../instance/cells.ts';
import type { Evaluation, Scope } from '../instance/evaluation.ts';
import { changedRepos, type Instance, referenceFor } from '../instance/instance.ts';
import { mapLimited } from '../jobs/batch.ts';
import type { Executor } from '../jobs/executor.ts';
import { cutOffIn, isDisturbed, notPassedIn, partsOf, passedIn, passesOnlyApart } from './doubts.ts';
import { faultsOf } from './faults.ts';
import { missedInSome } from './reach.ts';
import { referenceFault } from './verdict.ts';

/** By the cell's key. */
export type Runs = ReadonlyMap<string, readonly Evaluation[]>;

export type Progress = (done: number, total: number) => void;

/** One with fewer than all patches, after its first run. */
interface Cell {
  patched: string[];
  first: Evaluation;
  /** Those that pass with all patches. */
  tests: readonly string[];
  paces: ReadonlyMap<string, Pace>;
}

/** The executor has the queue, and knows when a job only waits. */
function together<T, R>(items: readonly T[], action: (item: T) => Promise<R>): Promise<R[]> {
  return mapLimited(items, items.length, action);
}

function from(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}

/** Evaluates the cells of one instance. */
export class CellRunner {
  private readonly instance: Instance;
  private readonly executor: Executor;
  private readonly repeats: number;
  private readonly onProgress: Progress | undefined;
  private done = 0;
  private total: number;

  constructor(instance: Instance, executor: Executor, repeats: number, onProgress?: Progress) {
    this.instance = instance;
    this.executor = executor;
    this.repeats = repeats;
    this.onProgress = onProgress;
    this.total = planCells(changedRepos(instance)).length * repeats;
  }

  /**
   * All patches go first: they show how long tests take, and if the reference is broken the rest can add nothing.
   * `meanwhile` is called once every cell has a run, and works beside the repeats.
   */
  async run(meanwhile: (soFar: Runs) => Promise<void>): Promise<Runs> {
    const [all = [], ...others] = planCells(changedRepos(this.instance));
    this.onProgress?.(0, this.total);
    const solved = await together(from(1, Math.min(2, this.repeats)), (repeat) => this.evaluate(all, repeat));
    const runs = new Map([[cellKey(all), solved]]);
    const sound = solved.find((run) => !faultsOf(run).some(({ breaking }) => breaking));
    if (!sound || referenceFault(solved)) return runs;

    const paces = pacesOf(this.instance.manifest, sound);
    const later = from(3, this.repeats).map((repeat) => () => this.evaluate(all, repeat));
    const quick = everySuite(paces, 'quick');
    const round = await together([...later, ...others.map((cell) => () => this.evaluate(cell, 1, quick))], (job) =>
      job(),
    );
    solved.push(...round.splice(0, later.length));
    // A repeat that did not reach every test is made up for.
    if (!referenceFault(solved) && missedInSome(solved).length > 0) {
      this.total++;
      solved.push(await this.evaluate(all, this.repeats + 1));
    }
    if (referenceFault(solved)) return runs;

    const tests = passedIn(solved).sort();
    const settling = others.map((cell, index) => {
      const first = round[index] as Evaluation;
      runs.set(cellKey(cell), [first]);
      return async () => runs.set(cellKey(cell), await this.settle({ patched: cell, first, tests, paces }));
    });
    await together<() => Promise<unknown>, unknown>([() => meanwhile(runs), ...settling], (job) => job());
    return runs;
  }

  /** Repeats what did not pass in a cell's first run, and gives what was cut off a run with all the time. */
  private async settle(cell: Cell): Promise<Evaluation[]> {
    const { first, paces } = cell;
    const open = notPassedIn([first], cell.tests);
    if (open.length === 0) {
      this.total -= this.repeats - 1;
      return [first];
    }
    const cutOff = cutOffIn(first, everySuite(paces, 'quick'), open);
    const failed = open.filter((id) => !cutOff.includes(id));
    const jobs = [() => this.waitFor(cell, cutOff, Math.max(2, this.repeats)), () => this.repeat(cell, open, failed)];
    const [patient = [], quick = []] = await together(jobs, (job) => job());
    const left = notPassedIn([...patient, ...quick], failed);
    const late = new Set(quick.flatMap((run) => cutOffIn(run, scopeFor(open, paces, 'quick'), left)));
    const runs = [first, ...quick, ...patient, ...(await this.waitFor(cell, [...late], this.repeats + 1))];
    // A test that was ended too soon may have spoiled those that came after it.
    const stillOpen = notPassedIn(runs, open);
    if (stillOpen.length > 0 && [...cutOff, ...late].some((id) => !stillOpen.includes(id))) {
      runs.push(await this.evaluateWhole(cell, this.repeats + 1, 'whole'));
    }
    return runs;
  }

  private async repeat(cell: Cell, open: readonly string[], failed: readonly string[]): Promise<Evaluation[]> {
    const numbers = from(2, this.repeats);
    // For what was cut off, the run with all the time is the last repeat.
    const wantedIn = (number: number): readonly string[] => (number < this.repeats ? open : failed);
    const needed = numbers.filter((number) => wantedIn(number).length > 0);
    this.total -= numbers.length - needed.length;
    const runs = await together(needed, (number) => this.evaluatePart(cell, wantedIn(number), number, 'quick'));
    if (!passesOnlyApart(runs, cell.first, failed)) return runs;
    return together(numbers, (number) => this.evaluateWhole(cell, number, 'quick'));
  }

  private waitFor(cell: Cell, tests: readonly string[], repeat: number): Promise<Evaluation[]> {
    return together(partsOf(tests, cell.paces), async (part) => {
      this.total++;
      const run = await this.evaluatePart(cell, part, repeat, 'whole');
      // It is the only run that can show these tests, so a build or a service that failed by chance must not decide.
      const isSound = [...run.builds, ...run.services].every(({ ok }) => ok);
      return isSound ? run : this.evaluateWhole(cell, this.repeats + 2, 'whole');
    });
  }

  private async evaluatePart(
    cell: Cell,
    wanted: readonly string[],
    repeat: number,
    limits: Limits,
  ): Promise<Evaluation> {
    const scope = scopeFor(wanted, cell.paces, limits);
    const run = await this.evaluate(cell.patched, repeat, scope);
    return isDisturbed(run, scope, cell.first, cell.tests) ? this.evaluateWhole(cell, repeat, limits) : run;
  }

  private evaluateWhole({ patched, paces }: Cell, repeat: number, limits: Limits): Promise<Evaluation> {
    this.total++;
    return this.evaluate(patched, repeat, everySuite(paces, limits));
  }

  private async evaluate(patched: string[], repeat: number, scope?: Scope): Promise<Evaluation> {
    const { instance } = this;
    const evaluation = await this.executor.evaluate({ instance, patches: referenceFor(patched), repeat, scope });
    this.onProgress?.(++this.done, this.total);
    return evaluation;
  }
}
