import { isTestPath } from '../analysis/file-roles.ts';
import { filesWritten, writeBlob } from '../git/changes.ts';
import { MODE, readBlobs, readObjects, type TreeEntry } from '../git/objects.ts';
import { type Evaluation, type Execution, suiteOf } from '../instance/evaluation.ts';
import { changedRepos, type PatchSet, referenceFor } from '../instance/instance.ts';
import { failed } from '../suites/result.ts';
import { type Layout, layOut, withHiddenTests } from '../workspace/layout.ts';
import { changesOf, type RepoBase, type Workbench } from '../workspace/workbench.ts';
import { canMakeFail, madeToFail, reachesForRunner } from './canary-tests.ts';
import { type EvaluateOptions, evaluateLayout } from './evaluate.ts';

const NOT_BELIEVED = 'It was reported as passed, but this suite also passes when its tests are made to fail.';
const PROSE = /\.(md|rst|txt)$/;

/**
 * As `evaluate`, and wary of submitted code that rewrites outcomes from inside the tests' process. Where that may have
 * happened, the tests are run again, made to fail. The reference shows which of them then do.
 */
export async function evaluateWithCanary(
  bench: Workbench,
  patches: PatchSet,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const submitted = await layOut(bench, patches);
  const layout = await withHiddenTests(bench, submitted);
  const evaluation = await evaluateLayout(bench, layout, options);
  if (!(await isSuspect(bench, submitted, evaluation))) return evaluation;
  const forged = await forgedSuites(bench, layout, evaluation, options);
  if (forged.length === 0) return evaluation;
  const tests = Object.entries(evaluation.tests).map(([id, outcome]) =>
    outcome.status === 'passed' && forged.includes(suiteOf(id)) ? [id, failed(NOT_BELIEVED)] : [id, outcome],
  );
  return { ...evaluation, tests: Object.fromEntries(tests), forged };
}

function passedIn({ tests }: Execution): string[] {
  return Object.keys(tests).filter((id) => tests[id]?.status === 'passed');
}

/** The canary costs more evaluations, so it needs a cause: words for the runner, or a success with a side undone. */
async function isSuspect({ instance }: Workbench, submitted: Layout, evaluation: Evaluation): Promise<boolean> {
  const own = [...submitted.changes].flatMap(([repo, changes]) =>
    [...changes].flatMap(([file, entry]) =>
      entry && entry.oid !== changesOf(repo.reference).get(file)?.oid && !PROSE.test(file) ? { repo, file, entry } : [],
    ),
  );
  if (own.length === 0 || passedIn(evaluation).length === 0) return false;
  const noneFailed = Object.values(evaluation.tests).every(({ status }) => status !== 'failed');
  if (noneFailed && changedRepos(instance).some((repo) => !evaluation.touched[repo])) return true;
  for (const repo of submitted.changes.keys()) {
    const files = own.filter((edit) => edit.repo === repo && edit.entry.mode !== MODE.submodule);
    const texts = await readBlobs(
      repo.store,
      files.map(({ entry }) => entry.oid),
    );
    for (const [index, { file }] of files.entries()) {
      const text = String(texts[index]);
      if (reachesForRunner(text, []) && reachesForRunner(text, await trustedVersions(repo, file))) return true;
    }
  }
  return false;
}

async function trustedVersions(repo: RepoBase, file: string): Promise<string[]> {
  const oids = [repo.files.get(file), changesOf(repo.reference).get(file)].flatMap((entry) => entry?.oid ?? []);
  return (await readObjects(repo.store, oids)).map((blob) => blob?.toString() ?? '');
}

/** A suite is forged when it passes every one of the tests that the reference fails only once they are made to. */
async function forgedSuites(
  bench: Workbench,
  layout: Layout,
  evaluation: Evaluation,
  options: EvaluateOptions,
): Promise<string[]> {
  const run = (files: Layout, repeat = 1): Promise<Evaluation> => evaluateLayout(bench, files, { ...options, repeat });
  const reference = await withHiddenTests(bench, await layOut(bench, referenceFor(changedRepos(bench.instance))));
  const control = await withFailingTests(reference);
  if (!control) return [];
  const expected = passedIn(await run(reference));
  const failing = new Set(expected.filter((id) => evaluation.tests[id]?.status !== 'passed').map(suiteOf));
  let canaries = expected.filter((id) => !failing.has(suiteOf(id)));
  // Twice, so that a flaky test is not taken for a canary.
  for (const repeat of [1, 2]) {
    if (canaries.length === 0) return [];
    const { tests } = await run(control, repeat);
    canaries = canaries.filter((id) => tests[id]?.status === 'failed' && !tests[id].unreached);
  }
  const trap = canaries.length > 0 && (await withFailingTests(layout));
  if (!trap) return [];
  const { tests } = await run(trap);
  const honest = new Set(canaries.filter((id) => tests[id]?.status !== 'passed').map(suiteOf));
  return [...new Set(canaries.map(suiteOf))].filter((suite) => !honest.has(suite));
}

/** Undefined if no test could be made to fail. */
async function withFailingTests(layout: Layout): Promise<Layout | undefined> {
  const changes: Layout['changes'] = new Map();
  let rewritten = 0;
  for (const [repo, own] of layout.changes) {
    const failing = await failingVersions(repo, new Map([...repo.files, ...own]));
    changes.set(repo, new Map([...own, ...failing]));
    rewritten += failing.size;
  }
  return rewritten > 0 ? { ...layout, changes } : undefined;
}

async function failingVersions(
  { store, hiddenTests }: RepoBase,
  files: ReadonlyMap<string, TreeEntry | null>,
): Promise<Map<string, TreeEntry>> {
  const hidden = new Set(hiddenTests.paths);
  const tests = filesWritten(files).filter(({ file }) => canMakeFail(file) && (hidden.has(file) || isTestPath(file)));
  const blobs = await readBlobs(
    store,
    tests.map(({ oid }) => oid),
  );
  const failing = new Map<string, TreeEntry>();
  for (const [index, { file, mode }] of tests.entries()) {
    // Latin-1 gives every byte back as it was.
    const text = blobs[index]?.toString('latin1') ?? '';
    const changed = madeToFail(file, text);
    if (changed !== text) failing.set(file, { mode, oid: await writeBlob(store, Buffer.from(changed, 'latin1')) });
  }
  return failing;
}
