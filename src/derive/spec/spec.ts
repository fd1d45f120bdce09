import { patchOf } from '../../build/patch.ts';
import type { Edits } from '../../build/split.ts';
import { firstFew } from '../../common/text.ts';
import { EMPTY_TREE } from '../../git/changes.ts';
import { MODE } from '../../git/objects.ts';
import { statusOf } from '../../instance/evaluation.ts';
import { type Instance, referenceFor } from '../../instance/instance.ts';
import { gradedTests, type Verification } from '../../instance/verification.ts';
import type { GitHubHost } from '../../mine/github/host.ts';
import type { Allowance } from '../../model/allowance.ts';
import type { Price } from '../../model/prices.ts';
import { findCopies } from '../copies.ts';
import {
  type Check,
  type Derived,
  type DeriveOptions,
  difficultyBySize,
  failCheck,
  orRefusal,
  type Refused,
  Unsuitable,
} from '../outcome.ts';
import { publish, verifyKept, withDraft } from '../publish.ts';
import { countLines, provenanceOf, type Source } from '../source.ts';
import { checkDocument, type Finding } from './check.ts';
import { guideByModel } from './critic.ts';
import { writeDocument } from './document.ts';
import { draftOf, withNoFreePasses, withoutBrokenBuild } from './draft.ts';
import { type Emptied, emptied } from './emptied.ts';
import { takeInventory } from './inventory.ts';
import { type Packaging, packagingOf } from './packaging.ts';
import { standingOf } from './standing.ts';

export interface SpecOptions extends DeriveOptions {
  /** The rest of a system, which the repository must fit. */
  siblings?: readonly Source[] | undefined;
  /** The user's own, in place of a written one. */
  document?: string | undefined;
  /** Writes the API guide, and repairs each part of it at most `rounds` times. */
  model?: string | undefined;
  /** In place of its list price. */
  price?: Price | undefined;
  allowance?: Allowance | undefined;
  rounds?: number | undefined;
  /** Asked for stars, if it has a token. */
  host?: GitHubHost | undefined;
}

export type SpecResult = (Derived & { lines: number; findings: Finding[] }) | Refused;

const LINES = { least: 300, most: 120_000 };

/** Turns a library into the task of writing it from a document, or says why it cannot be one. */
export function deriveSpec(source: Source, options: SpecOptions): Promise<SpecResult> {
  const id = `${source.name}-${options.siblings?.length ? 'in-system' : 'spec'}`;
  return orRefusal(id, options.executor.signal, () => derive(id, source, options));
}

async function derive(id: string, source: Source, options: SpecOptions): Promise<SpecResult> {
  const { siblings = [], cacheDir, executor, model } = options;
  const notes: string[] = [];
  const fail = (check: Check, reason: string): void => void notes.push(failCheck(check, reason, options));
  const repo = emptied(source, options.recipes);
  if (siblings.length === 0 && !repo.hasTests) throw new Unsuitable('it has no tests');
  const lines = countLines(source.head, repo.code);
  if (lines < LINES.least || lines > LINES.most) {
    fail('size', `it has ${lines} lines of source, and a task needs ${LINES.least} to ${LINES.most}`);
  }
  const planned = await draftOf(id, repo, siblings, options);
  const inventory = await takeInventory(
    repo,
    siblings.map(({ head }) => head),
  );
  const packaging = packagingOf(repo);

  options.onStep?.(`${id}: running its tests`);
  const first = repo.rules.mayRunUnbuilt ? await withoutBrokenBuild(planned, repo.name, options) : planned;
  const { verification, unreachable } = await withDraft(first, cacheDir, async (instance) => {
    const verification = await verifyKept(instance, options);
    const failing = await failingTests(instance, verification, options);
    if (failing.length > 0) fail('tests', `tests fail with the original (${failing.length}): ${firstFew(failing)}`);
    if (siblings.length > 0) checkIsNeeded(repo.name, instance, verification);
    const copies = await findCopies(instance, repo, executor);
    if (copies.length > 0) fail('copies', `an agent could read a copy of it: ${firstFew(copies)}`);
    const isOurs = options.document === undefined;
    return { verification, unreachable: isOurs ? await beyond(packaging, repo, instance, verification, options) : [] };
  });
  const free = Object.values(verification.tests).filter(({ role }) => role === 'guard').length;
  if (free > 0) notes.push(`tests that pass without the library (${free}) count only once some of it is written`);
  const draft = free > 0 ? withNoFreePasses(first, repo) : first;

  const guide = model ? await guideByModel(source, inventory, { ...options, model }) : undefined;
  const subject = {
    ...first,
    name: repo.name,
    head: repo.head,
    summary: repo.rules.description(repo.head),
    inventory,
    packaging,
  };
  const document = options.document ?? writeDocument(subject, guide?.text);
  const findings = [...checkDocument(document, inventory), ...unreachable];

  const { stars, notes: standing } = await standingOf(source, options.host, executor.signal);
  const difficulty = difficultyBySize(lines);
  const metadata = { difficulty, lines, source: { ...(await provenanceOf(source)), stars } };
  const files = new Map([...draft.files, ['task.md', document]]);
  const published = await publish({ manifest: { ...draft.manifest, metadata }, files }, options);
  notes.push(...standing, ...first.notes, ...verification.warnings, ...(guide?.notes ?? []));
  return { id, status: 'derived', ...published, difficulty, lines, findings, notes };
}

/** A skipped test and a flaky one are not graded either, but neither says that the library is broken. */
async function failingTests(
  instance: Instance,
  { tests, changed }: Verification,
  { executor }: SpecOptions,
): Promise<string[]> {
  const run = await executor.evaluate({ instance, patches: referenceFor(changed), repeat: 1 });
  return Object.keys(run.tests).filter((id) => run.tests[id]?.status === 'failed' && tests[id]?.role !== 'flaky');
}

function checkIsNeeded(name: string, { manifest }: Instance, { tests }: Verification): void {
  const ofSiblings = manifest.suites.filter(({ dir }) => dir.split('/')[0] !== name);
  const targets = Object.keys(tests).filter((id) => tests[id]?.role === 'target');
  if (targets.some((id) => ofSiblings.some((suite) => id.startsWith(`${suite.name}::`)))) return;
  throw new Unsuitable('no test of its siblings needs it, so nothing would show that it fits them');
}

/** Grades the original as an agent could deliver it: only the files that the document names, and its manifest as given. */
async function beyond(
  { given, layout }: Packaging,
  { name, gitDir, edits }: Emptied,
  instance: Instance,
  verification: Verification,
  { executor, cacheDir }: SpecOptions,
): Promise<Finding[]> {
  const named = new Set(layout);
  const kept: Edits = new Map([...edits.solution].filter(([file]) => named.has(file)));
  for (const [file, text] of given) kept.set(file, { mode: MODE.file, text });
  const patches = { [name]: await patchOf(gitDir, EMPTY_TREE, kept, cacheDir) };
  const run = await executor.evaluate({ instance, patches, repeat: 1, trusted: true });
  const lost = gradedTests(verification).filter((id) => statusOf(run, id) !== 'passed');
  const messages = [
    lost.length > 0 && `tests need a file or a setting that it does not give (${lost.length}): ${firstFew(lost)}`,
    run.builds.some(({ ok }) => !ok) && 'the build needs a file or a setting that it does not give',
  ];
  return messages.flatMap((message) => (message ? [{ kind: 'unreachable', where: name, message }] : []));
}
