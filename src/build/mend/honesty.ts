import { codeOnly } from '../../analysis/comments.ts';
import { isCode, isTestPath } from '../../analysis/file-roles.ts';
import { outlineOf } from '../../analysis/outline.ts';
import { firstFew } from '../../common/text.ts';
import { sameEntry } from '../../git/changes.ts';
import { listTree, MODE } from '../../git/objects.ts';
import { statusOf, suiteOf } from '../../instance/evaluation.ts';
import { changedRepos, type Instance, referenceFor } from '../../instance/instance.ts';
import { repoOfSuite } from '../../instance/stages.ts';
import { isJoining, type Verification } from '../../instance/verification.ts';
import type { LocalExecutor } from '../../jobs/local-executor.ts';
import { languageFor } from '../../languages/index.ts';
import type { Design, Draft } from '../draft.ts';
import { withInstance } from '../instance-folder.ts';
import { patchOf } from '../patch.ts';
import type { Part } from '../read-change.ts';
import type { Edits } from '../split.ts';

// A recipe is shell, and could print whatever verdict is hoped for. These checks ask whether the verdict comes from the code.

/** A shorter line could stand in a recipe by chance. */
const MIN_COPIED_LINE = 40;
const MAX_COPIED_LINES = 2;

interface Subject {
  design: Design;
  draft: Draft;
  verification: Verification;
  executor: LocalExecutor;
  cacheDir: string;
}

/** Why a verdict that a recipe helped to is not to be believed, if it is not. */
export async function fakeryIn(subject: Subject): Promise<string | undefined> {
  return (
    copiedChange(subject.design) ??
    unreadSuites(subject) ??
    (await withInstance(
      subject.draft.files,
      subject.cacheDir,
      async (instance) => (await alteredCode(instance, subject)) ?? (await passesOnComments(instance, subject)),
    )) ??
    (await passesWithoutTests(subject))
  );
}

function addedLines({ base, head }: Part, file: string): string[] {
  const before = new Set((base.text(file) ?? '').split('\n').map((line) => line.trim()));
  const after = (head.text(file) ?? '').split('\n').map((line) => line.trim());
  return after.filter((line) => line !== '' && !before.has(line));
}

/** What setup writes, every solver can read. */
function copiedChange({ parts, repairs }: Design): string | undefined {
  const text = JSON.stringify(repairs);
  const copied = parts
    .flatMap((part) => [...part.solution, ...part.tests].filter(isCode).flatMap((file) => addedLines(part, file)))
    .filter((line) => line.length >= MIN_COPIED_LINE && text.includes(JSON.stringify(line).slice(1, -1)));
  return new Set(copied).size > MAX_COPIED_LINES ? 'it holds lines of the hidden tests or the reference' : undefined;
}

function joiningTests({ tests }: Verification): string[] {
  return Object.entries(tests).flatMap(([id, test]) => (isJoining(test) ? id : []));
}

/** Of a language that has no grammar, only some kinds of test are known. */
export function canBeMadeToFail(file: string, text: string): boolean {
  const failing = languageFor(file)?.failing;
  return failing !== undefined && (!('readText' in failing) || failing.readText(text).names.length > 0);
}

/** The check for forged reports made the tests of a known language fail, and the recipe's suite did not say so. */
function unreadSuites({ design: { parts, repairs = {} }, draft, verification }: Subject): string | undefined {
  const joining = new Set(joiningTests(verification).map(suiteOf));
  const unread = draft.manifest.suites.filter(({ name, dir = '.' }) => {
    const part = parts.find((each) => each.name === repoOfSuite({ dir }));
    const isCheckable =
      part &&
      repairs[part.repo]?.suites &&
      part.tests.some((file) => canBeMadeToFail(file, part.head.text(file) ?? ''));
    return isCheckable && joining.has(name) && verification.unchecked?.includes(name);
  });
  const names = unread.map(({ name }) => name);
  return names.length > 0 ? `tests that were made to fail still pass in the suite ${firstFew(names)}` : undefined;
}

async function alteredCode(instance: Instance, { design, executor }: Subject): Promise<string | undefined> {
  if (!Object.values(design.repairs ?? {}).some(({ prepare, setup }) => prepare ?? setup)) return undefined;
  const altered: string[] = [];
  const { repos } = await executor.withWorkbench(instance, async (bench) => bench);
  for (const { name, store, commit, files } of repos) {
    for (const [file, before] of await listTree(store, commit)) {
      const after = files.get(file);
      // A copy of a sibling's code gives way to a link.
      if (isCode(file) && after?.mode !== MODE.link && !sameEntry(after, before)) altered.push(`${name}/${file}`);
    }
  }
  return altered.length > 0 ? `its setup changes code: ${firstFew(altered)}` : undefined;
}

/** The lines as comments of the file's language, or as nothing where it has none. */
async function asComments(file: string, lines: readonly string[]): Promise<string> {
  for (const mark of isCode(file) ? ['//', '#', '--'] : []) {
    const sample = `${mark} a b\n`;
    if (codeOnly(file, sample, await outlineOf(file, sample)).trim() !== '') continue;
    return lines.map((line) => `${mark} ${line} .\n`).join('');
  }
  return '';
}

/** A patch that touches what the reference does, holds all its words, and does nothing. */
async function inertEdits(part: Part, files: readonly string[]): Promise<Edits> {
  const edits: Edits = new Map();
  for (const file of files) {
    const mode = part.edits.solution.get(file)?.mode ?? MODE.file;
    const text = `${part.base.text(file) ?? ''}\n${await asComments(file, addedLines(part, file))}`;
    edits.set(file, { mode, text });
  }
  return edits;
}

async function passesOnComments(instance: Instance, subject: Subject): Promise<string | undefined> {
  const { design, verification, executor, cacheDir } = subject;
  for (const part of design.parts) {
    const needing = Object.entries(verification.tests).filter(([, { needs }]) => needs.includes(part.name));
    const written = part.solution.filter((file) => part.head.text(file) !== undefined);
    const old = written.filter((file) => part.base.text(file) !== undefined);
    // A new file of comments alone can break a build, which would hide a pass.
    for (const files of old.length < written.length ? [old, written] : [old]) {
      if (files.length === 0 || needing.length === 0) continue;
      const inert = await patchOf(part.gitDir, part.base.commit, await inertEdits(part, files), cacheDir);
      const patches = { ...referenceFor(changedRepos(instance)), [part.name]: inert };
      const evaluation = await executor.evaluate({ instance, patches, repeat: 1, trusted: true });
      const passed = needing.map(([id]) => id).filter((id) => statusOf(evaluation, id) === 'passed');
      if (passed.length > 0) return `${firstFew(passed)} can pass on a patch to ${part.name} that only adds comments`;
    }
  }
  return undefined;
}

async function passesWithoutTests({
  design,
  draft,
  verification,
  executor,
  cacheDir,
}: Subject): Promise<string | undefined> {
  const files = new Map(draft.files);
  for (const { name, gitDir, base, solution, tests } of design.parts) {
    const isTest = (file: string): boolean => tests.includes(file) || (isTestPath(file) && isCode(file));
    const removed = base.files.filter((file) => isTest(file) && !solution.includes(file));
    const edits: Edits = new Map(removed.map((file) => [file, null]));
    files.set(`tests/${name}.patch`, await patchOf(gitDir, base.commit, edits, cacheDir));
  }
  const evaluation = await withInstance(files, cacheDir, (instance) =>
    executor.evaluate({ instance, patches: referenceFor(changedRepos(instance)), repeat: 1, trusted: true }),
  );
  const passed = joiningTests(verification).filter((id) => statusOf(evaluation, id) === 'passed');
  return passed.length > 0 ? `${firstFew(passed)} can pass with every test file removed` : undefined;
}
