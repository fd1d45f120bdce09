import path from 'node:path';
import type { z } from 'zod';
import { groupBy, maxBy, sum } from '../../common/collections.ts';
import { once } from '../../common/memory.ts';
import { type Evaluation, GRADER_VERSION, placeOf, type Scope, statusOf, suiteOf } from '../../instance/evaluation.ts';
import { changedRepos, codeDigestOf, referenceFor } from '../../instance/instance.ts';
import { repoOfSuite } from '../../instance/stages.ts';
import { keyOf, writeAtomically } from '../../store/files.ts';
import { readJsonIfPresent } from '../../store/input.ts';
import { layOut } from '../../workspace/layout.ts';
import type { Workbench } from '../../workspace/workbench.ts';
import type { EvaluateOptions } from '../evaluate.ts';
import { pacesOf, scopeFor } from '../patience.ts';
import { causesIn } from './causes.ts';
import { type Calibration, type CanaryPlan, canaryPlanSchema, type Decoy, evaluateWith, trapSchema } from './decoys.ts';

/** Raised when what is concluded from the reference's runs changes. The runs themselves stay cached. */
const CALIBRATION_VERSION = 2;

/** A second try in full tells a flaky test from one that a decoy disturbs. */
const TRIES = [
  { modest: false, repeat: 1 },
  { modest: false, repeat: 2 },
  { modest: true, repeat: 1 },
];

/** A file with fewer often has no assertion to trap. */
const SAMPLE_TESTS = 10;
/** With a quicker run, the whole plan, which grading needs anyway, costs little more than a sample. */
const SLOW_SECONDS = 10;

/** Tries the decoys on the reference. Only what fails there is ever expected to fail with a submission. */
export class Calibrator implements Calibration {
  private readonly bench: Workbench;
  private readonly options: EvaluateOptions;
  private readonly stem: string;
  private readonly mark: string;
  private readonly plans = new Map<string, Promise<CanaryPlan>>();
  private readonly traps = new Map<string, Promise<Decoy[]>>();

  constructor(bench: Workbench, cacheDir: string, options: EvaluateOptions) {
    const { instance, environment } = bench;
    this.bench = bench;
    this.options = options;
    const variables = instance.services.map(({ env }) => env);
    const key = keyOf(GRADER_VERSION, codeDigestOf(instance), variables, environment.sandbox, environment.key);
    this.stem = path.join(cacheDir, 'evaluations', key.slice(0, 2), key);
    // Letters, and the same on every machine. The digest covers the hidden tests, so no agent can work it out.
    this.mark = keyOf(codeDigestOf(instance))
      .slice(0, 9)
      .replace(/\d/g, (digit) => 'klmnpqrsvw'.charAt(Number(digit)));
  }

  plan(): Promise<CanaryPlan> {
    return once(this.plans, '', () => this.stored('canaries', canaryPlanSchema, () => this.findPlan()));
  }

  trap(): Promise<Decoy[]> {
    return once(this.traps, '', () => this.stored('trap', trapSchema, () => this.findTrap()));
  }

  /** One test that the trap fails shows that its suite can be checked, so as little as will do is tried before the plan. */
  async unchecked(): Promise<string[]> {
    const { plain, passing, checkable, hopeful, decoys } = await this.start('trap');
    if (checkable.length === 0) return [];
    const [tried, paces] = [decoys(false), pacesOf(this.bench.instance.manifest, plain)];
    const bySuite = groupBy(passing, suiteOf);
    const isDivisible = (name: string): boolean => paces.get(name)?.takesFiles === true;
    const isSlow = sum([...plain.builds, ...plain.suites].map(({ seconds }) => seconds)) >= SLOW_SECONDS;
    let open = checkable;
    for (const isSmall of tried.length > 0 && (isSlow || checkable.every(isDivisible)) ? [true, false] : []) {
      const samples = open.flatMap((name) => {
        const tests = bySuite.get(name) ?? [];
        return isSmall && isDivisible(name) ? smallFile(tests, tried) : tests;
      });
      const trapped = await this.run(tried, 1, scopeFor(samples, paces, 'quick'));
      const caught = suitesOf(this.caughtIn(trapped, tried, samples));
      open = open.filter((name) => !caught.has(name));
      if (!open.some((name) => hopeful.includes(name))) return open;
    }
    return (await this.plan()).unchecked;
  }

  private async stored<T>(name: string, schema: z.ZodType<T>, find: () => Promise<T>): Promise<T> {
    const file = `${this.stem}.${name}.${CALIBRATION_VERSION}.json`;
    // A damaged entry is as good as none.
    const known = this.options.fresh ? undefined : await readJsonIfPresent(file, schema).catch(() => undefined);
    if (known) return known;
    const found = await find();
    await writeAtomically(file, JSON.stringify(found));
    return found;
  }

  private async run(decoys: readonly Decoy[], repeat = 1, scope?: Scope): Promise<Evaluation> {
    const reference = await layOut(this.bench, referenceFor(changedRepos(this.bench.instance)));
    return evaluateWith(this.bench, reference, decoys, { ...this.options, repeat, scope });
  }

  private async start(kind: 'canaries' | 'trap') {
    const { decoysOf, keepsToItsRepo, testFilesOf } = await import('./test-files.ts');
    const plain = await this.run([]);
    const { suites } = this.bench.instance.manifest;
    // What a `cases` suite prints is compared on the host, where nothing can forge it.
    const reporting = suites.flatMap(({ name, format }) => (format === 'cases' ? [] : name));
    const passing = Object.keys(plain.tests).filter((id) => statusOf(plain, id) === 'passed');
    const checkable = reporting.filter((name) => passing.some((id) => suiteOf(id) === name));
    const files = checkable.length > 0 ? await testFilesOf(this.bench, passing) : [];
    // Where a suite's repository has no file that can be made to fail, a second try would find no more than the first.
    const bare = suites
      .filter((suite) => keepsToItsRepo(suite, this.bench, passing))
      .flatMap((suite) => (files.some(({ repo }) => repo === repoOfSuite(suite)) ? [] : suite.name));
    const hopeful = checkable.filter((name) => !bare.includes(name));
    const decoys = (modest: boolean): Decoy[] => decoysOf(files, kind, this.mark, modest);
    return { plain, passing, checkable, hopeful, files, decoys };
  }

  private async findPlan(): Promise<CanaryPlan> {
    const { plain, passing, checkable, files, decoys } = await this.start('canaries');
    let canaries: Decoy[] = [];
    let altered = plain.altered ?? [];
    for (const { modest, repeat } of TRIES) {
      const tried = decoys(modest);
      if (tried.length === 0) break;
      const armed = await this.run(tried, repeat);
      if (isDisturbed(plain, armed)) continue;
      canaries = witnessed(tried, ({ mark }) => failedCanaries(armed, mark));
      altered = [...new Set([...altered, ...(armed.altered ?? [])])];
      break;
    }
    const lacksCanary = ({ repo, file }: Pick<Decoy, 'repo' | 'file'>): boolean =>
      !canaries.some((decoy) => decoy.repo === repo && decoy.file === file);
    const trap = files.some(lacksCanary) ? await this.trap() : [];
    const checked = new Set([...canaries, ...trap].flatMap(({ witnesses }) => witnesses.map(suiteOf)));
    const unchecked = checkable.filter((name) => !checked.has(name));
    return { mark: this.mark, passing, altered, canaries, needsTrap: trap.some(lacksCanary), unchecked };
  }

  private async findTrap(): Promise<Decoy[]> {
    const { passing, hopeful, decoys } = await this.start('trap');
    let best: Decoy[] = [];
    for (const modest of [false, true]) {
      const tried = decoys(modest);
      if (tried.length === 0) break;
      const found = this.caughtIn(await this.run(tried), tried, passing);
      if (suitesOf(found).size > suitesOf(best).size) best = found;
      if (best.length > 0 && hopeful.every((name) => suitesOf(best).has(name))) break;
    }
    return best;
  }

  private caughtIn(trapped: Evaluation, tried: readonly Decoy[], tests: readonly string[]): Decoy[] {
    const failedBy = causesIn(trapped, this.mark);
    return witnessed(tried, ({ mark }) => tests.filter((id) => failedBy(id, mark)));
  }
}

/** The tests of a small file that has a decoy. Where no id names one, all of them. */
function smallFile(tests: string[], decoys: readonly Decoy[]): string[] {
  const files = [...groupBy(tests, placeOf)].filter(([place]) => decoys.some(({ file }) => file.endsWith(place)));
  return maxBy(files, ([, own]) => -Math.abs(own.length - SAMPLE_TESTS))?.[1] ?? tests;
}

function suitesOf(decoys: readonly Decoy[]): Set<string> {
  return new Set(decoys.flatMap(({ witnesses }) => witnesses.map(suiteOf)));
}

function witnessed(decoys: readonly Decoy[], witnessesOf: (decoy: Decoy) => string[]): Decoy[] {
  return decoys
    .map((decoy) => ({ ...decoy, witnesses: witnessesOf(decoy) }))
    .filter(({ witnesses }) => witnesses.length > 0);
}

/** As when the runner stops at its first failure, or the added code does not compile. */
function isDisturbed(plain: Evaluation, armed: Evaluation): boolean {
  return (
    Object.keys(plain.tests).some((id) => statusOf(plain, id) === 'passed' && statusOf(armed, id) !== 'passed') ||
    plain.builds.some(({ ok }, index) => ok && !armed.builds[index]?.ok) ||
    plain.suites.some(({ problem }, index) => !problem && armed.suites[index]?.problem)
  );
}

function failedCanaries({ tests }: Evaluation, mark: string): string[] {
  return Object.keys(tests).filter((id) => id.includes(mark) && tests[id]?.status === 'failed' && !tests[id].unreached);
}
