import { z } from 'zod';
import { remember } from '../../common/memory.ts';
import { writeBlob } from '../../git/changes.ts';
import { MODE, type TreeEntry } from '../../git/objects.ts';
import { type Evaluation, statusOf, suiteOf } from '../../instance/evaluation.ts';
import { type Layout, withHiddenTests } from '../../workspace/layout.ts';
import { changesOf, type RepoBase, type Workbench } from '../../workspace/workbench.ts';
import { type EvaluateOptions, evaluateLayout } from '../evaluate.ts';

/** A test file, rewritten so that some tests must fail. */
const decoySchema = z.object({
  repo: z.string(),
  file: z.string(),
  /** A word that is in all that was added to this file, and nowhere else. */
  mark: z.string(),
  text: z.string(),
  added: z.array(z.string()),
  /** The tests that it made fail with the reference. */
  witnesses: z.array(z.string()),
});

export const canaryPlanSchema = z.object({
  /** Begins every decoy's mark. */
  mark: z.string(),
  /** With the reference: the tests that pass, and the hidden files that its own builds and tests alter. */
  passing: z.array(z.string()),
  altered: z.array(z.string()),
  /** These add tests, and leave the outcomes of the real ones as they are. */
  canaries: z.array(decoySchema),
  /** Some tests have no canary, so that every success has to face the trap. */
  needsTrap: z.boolean(),
  /** Suites in which no test could be made to fail. */
  unchecked: z.array(z.string()),
});

/** These make the real tests fail, so they need a run of their own. */
export const trapSchema = z.array(decoySchema);

export type Decoy = z.output<typeof decoySchema>;
export type CanaryPlan = z.output<typeof canaryPlanSchema>;

/** What the reference showed of an instance's decoys. Each is worked out when it is first needed. */
export interface Calibration {
  plan(): Promise<CanaryPlan>;
  trap(): Promise<Decoy[]>;
}

/** Less those that would replace work which counts. */
export function usableWith(submitted: Layout, decoys: readonly Decoy[]): Decoy[] {
  const replaces = ({ repo, file }: Decoy): boolean =>
    [...submitted.changes].some(
      ([{ name, hiddenTests }, changes]) => name === repo && changes.has(file) && !changesOf(hiddenTests).has(file),
    );
  return decoys.filter((decoy) => !replaces(decoy));
}

/** Evaluates a submission with the decoys among its hidden tests. */
export async function evaluateWith(
  bench: Workbench,
  submitted: Layout,
  decoys: readonly Decoy[],
  options: EvaluateOptions,
): Promise<Evaluation> {
  const changes: Layout['changes'] = new Map();
  for (const repo of bench.repos) {
    const own = decoys.filter((decoy) => decoy.repo === repo.name);
    changes.set(own.length > 0 ? await withDecoys(repo, own) : repo, submitted.changes.get(repo) ?? new Map());
  }
  const armed = { ...bench, repos: [...changes.keys()] };
  return evaluateLayout(armed, await withHiddenTests(armed, { ...submitted, changes }), options);
}

async function withDecoys(repo: RepoBase, decoys: readonly Decoy[]): Promise<RepoBase> {
  const { hiddenTests } = repo;
  if ('error' in hiddenTests.applied) return repo;
  const changes = new Map<string, TreeEntry | null>(hiddenTests.applied.changes);
  for (const decoy of decoys) {
    const oid = await remember(decoy, repo.store, () => writeBlob(repo.store, Buffer.from(decoy.text)));
    changes.set(decoy.file, { mode: (changes.get(decoy.file) ?? repo.files.get(decoy.file))?.mode ?? MODE.file, oid });
  }
  const paths = [...new Set([...hiddenTests.paths, ...changes.keys()])];
  return { ...repo, hiddenTests: { ...hiddenTests, applied: { changes }, paths } };
}

/** The evaluation as it would have been with the hidden tests as they are written. */
export function withoutCanaries(evaluation: Evaluation, { mark, canaries }: CanaryPlan): Evaluation {
  const added = canaries.flatMap((decoy) => decoy.added).sort((a, b) => b.length - a.length);
  const cleaned = (text: string): string => {
    if (!text.includes(mark)) return text;
    const lines = added.reduce((rest, piece) => rest.replaceAll(piece, ''), text).split('\n');
    return lines.filter((line) => !line.includes(mark)).join('\n');
  };
  const tests = Object.entries(evaluation.tests)
    .filter(([id]) => !id.includes(mark))
    .map(([id, outcome]) => [id, outcome.message ? { ...outcome, message: cleaned(outcome.message) } : outcome]);
  const failedIds = Object.keys(evaluation.tests).filter((id) => statusOf(evaluation, id) === 'failed');
  const suites = evaluation.suites.map((suite) => {
    const failures = failedIds.filter((id) => suiteOf(id) === suite.name);
    const byCanaries = failures.length > 0 && failures.every((id) => id.includes(mark)) && !suite.problem;
    return { ...suite, log: cleaned(suite.log), exitCode: byCanaries && suite.exitCode ? 0 : suite.exitCode };
  });
  return { ...evaluation, suites, tests: Object.fromEntries(tests) };
}
