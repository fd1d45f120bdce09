import { patchOf } from '../../build/patch.ts';
import { sourceRoots } from '../../ecosystem/python/modules.ts';
import { projectsOf } from '../../ecosystem/python/project.ts';
import { EMPTY_TREE } from '../../git/changes.ts';
import { InputError } from '../../instance/errors.ts';
import { type Instance, referenceFor } from '../../instance/instance.ts';
import type { ManifestInput } from '../../instance/manifest.ts';
import { gradedTests, type Verification } from '../../instance/verification.ts';
import { commandLine, quote } from '../../sandbox/shell-words.ts';
import {
  type Derived,
  type DeriveOptions,
  type Draft,
  difficultyBySize,
  orRefusal,
  provenanceOf,
  publish,
  type Refused,
  Unsuitable,
  verifyKept,
  withDraft,
} from '../outcome.ts';
import { planFor, unchanged } from '../plan.ts';
import { countLines, type Source } from '../source.ts';
import { checkDocument, type Finding } from './check.ts';
import { findCopies } from './copies.ts';
import { guideByModel } from './critic.ts';
import { type Subject, writeDocument } from './document.ts';
import { type Emptied, emptied } from './emptied.ts';
import { takeInventory } from './inventory.ts';

export type Check = 'size' | 'tests' | 'copies';

export interface SpecOptions extends DeriveOptions {
  /** The rest of a system, which the repository must fit. */
  siblings?: readonly Source[] | undefined;
  /** Checks whose failure is only noted. */
  waive?: readonly Check[] | undefined;
  /** The user's own, in place of a written one. */
  document?: string | undefined;
  /** Writes the API guide, and repairs each part of it at most `rounds` times. */
  model?: string | undefined;
  rounds?: number | undefined;
}

export type SpecResult = (Derived & { lines: number; findings: Finding[] }) | Refused;

const LINES = { least: 300, most: 120_000 };
const STALE_YEARS = 3;
const YEAR_MS = 365.25 * 24 * 3600 * 1000;

/** Turns a library into the task of writing it from a document, or says why it cannot be one. */
export function deriveSpec(source: Source, options: SpecOptions): Promise<SpecResult> {
  const id = `${source.name}-${options.siblings?.length ? 'in-system' : 'spec'}`;
  return orRefusal(id, options.executor.signal, () => derive(id, source, options));
}

async function derive(id: string, source: Source, options: SpecOptions): Promise<SpecResult> {
  const notes = ageNotes(source);
  const fail = (check: Check, reason: string): void => {
    if (!options.waive?.includes(check)) throw new Unsuitable(`${reason}. To go on, pass --waive ${check}.`);
    notes.push(reason);
  };
  const repo = emptied(source, options.recipes);
  const lines = countLines(source.head, repo.code);
  if (lines < LINES.least || lines > LINES.most) {
    fail('size', `it has ${lines} lines of source, and a task needs ${LINES.least} to ${LINES.most}`);
  }
  const difficulty = difficultyBySize(lines);
  const { subject, ...first } = await draftOf(id, source, repo, options);
  first.manifest.metadata = { difficulty, lines, source: await provenanceOf(source) };

  options.onStep?.(`${id}: running its tests`);
  const { draft, verification } = await withDraft(first, options.cacheDir, async (instance) => {
    const found = await verifyKept(instance, options);
    const failing = await failingTests(instance, found, options);
    if (failing.length > 0) fail('tests', `${failing.length} of its own tests fail: ${some(failing)}`);
    const copies = await findCopies(instance, subject, options.executor);
    if (copies.length > 0) fail('copies', `an agent could read a copy of it: ${some(copies)}`);
    if (!Object.values(found.tests).some(({ role }) => role === 'guard')) return { draft: first, verification: found };
    const gated = { ...first, manifest: withNoFreePasses(first.manifest, repo) };
    return { draft: gated, verification: await withDraft(gated, options.cacheDir, (it) => verifyKept(it, options)) };
  });

  const guide = options.model ? await guideByModel(source, subject, { ...options, model: options.model }) : undefined;
  const document = options.document ?? writeDocument(subject, guide?.text);
  const dir = await publish({ ...draft, files: new Map([...draft.files, ['task.md', document]]) }, options);
  notes.push(...first.notes, ...verification.warnings, ...(guide?.notes ?? []));
  const findings = checkDocument(document, subject.inventory);
  return { id, status: 'derived', dir, difficulty, lines, tests: gradedTests(verification).length, findings, notes };
}

function some(items: readonly string[]): string {
  return `${items.slice(0, 3).join(', ')}${items.length > 3 ? ', …' : ''}`;
}

function ageNotes({ date }: Source): string[] {
  const years = Math.floor((Date.now() - date.getTime()) / YEAR_MS);
  return years >= STALE_YEARS ? [`this commit is ${years} years old, so models may know it by heart`] : [];
}

async function draftOf(
  id: string,
  source: Source,
  repo: Emptied,
  { siblings = [], recipes, image, cacheDir }: SpecOptions,
): Promise<Draft & { subject: Subject; notes: string[] }> {
  const { name, head, ecosystem, language, code, solution, tests, edits } = repo;
  checkSiblings(name, siblings);
  const plan = planFor([repo, ...siblings.map((sibling) => unchanged(sibling, recipes))]);
  const specOf = (each: string): ManifestInput['repos'][string] => {
    const [sibling, build] = [siblings.find((other) => other.name === each), plan.builds[each]];
    if (!sibling) return { empty: true, language, build };
    return { url: sibling.url, commit: sibling.head.commit, access: 'readonly', build };
  };
  const manifest: ManifestInput = {
    format: 1,
    id,
    kind: 'generation',
    repos: Object.fromEntries(plan.order.map((each) => [each, specOf(each)])),
    suites: plan.suites,
    protect: plan.protect,
    limits: { agentSeconds: 3600, ...plan.limits },
    metadata: {},
    environment: { ...plan.environment, image: image ?? plan.environment.image },
  };
  const files: Draft['files'] = new Map();
  for (const side of ['solution', 'tests'] as const) {
    files.set(`${side}/${name}.patch`, await patchOf(source.gitDir, EMPTY_TREE, edits[side], cacheDir));
  }
  const roots = projectsOf([repo]).flatMap((project) => (project.head.dir === '' ? sourceRoots(project.head) : []));
  const inventory = await takeInventory({ head, code, tests, roots });
  const surroundings = {
    image: plan.environment.image,
    build: plan.builds[name],
    siblings: siblings.map((s) => s.name),
  };
  const subject = { name, ecosystem, head, inventory, solution, ...surroundings };
  return { manifest, files, subject, notes: plan.notes };
}

function checkSiblings(name: string, siblings: readonly Source[]): void {
  const names = [name, ...siblings.map((sibling) => sibling.name)];
  const twice = names.find((each, at) => names.indexOf(each) !== at);
  if (twice) throw new InputError(`two of the repositories are named ${twice}`);
  const plain = siblings.find(({ isPlainFolder }) => isPlainFolder);
  if (plain) throw new InputError(`the sibling ${plain.name} must be a git repository, so that it can be pinned`);
}

/** A skipped test and a flaky one are not graded either, but neither says that the library is broken. */
async function failingTests(
  instance: Instance,
  { tests, changed }: Verification,
  options: SpecOptions,
): Promise<string[]> {
  const run = await options.executor.evaluate({ instance, patches: referenceFor(changed), repeat: 1 });
  return Object.keys(run.tests).filter((id) => run.tests[id]?.status === 'failed' && tests[id]?.role !== 'flaky');
}

/** Some tests never touch the library. So that an empty repository scores nothing, none runs until something is written. */
function withNoFreePasses(manifest: ManifestInput, { name, solution, tests }: Emptied): ManifestInput {
  const topsOf = (files: readonly string[]): Set<string> => new Set(files.map((file) => file.replace(/\/.*/, '')));
  const ofTests = topsOf(tests);
  const signs = new Set([...topsOf(solution), 'pyproject.toml', 'package.json'].filter((top) => !ofTests.has(top)));
  const gate = `(cd "$WORKSPACE"/${quote(name)} && ${commandLine(['ls', '-d', '--', ...signs])} 2>/dev/null | grep -q .) || exit 1`;
  return { ...manifest, suites: manifest.suites.map((suite) => ({ ...suite, run: `${gate}\n${suite.run}` })) };
}
