import { isUtf8 } from 'node:buffer';
import path from 'node:path/posix';
import { isTestPath } from '../../analysis/file-roles.ts';
import { readTree } from '../../analysis/parse.ts';
import { mentions } from '../../common/text.ts';
import { filesWritten } from '../../git/changes.ts';
import { MODE, readBlobs } from '../../git/objects.ts';
import { placeOf, suiteOf } from '../../instance/evaluation.ts';
import type { Suite } from '../../instance/manifest.ts';
import { repoOfSuite } from '../../instance/stages.ts';
import { languageFor } from '../../languages/index.ts';
import { type Failing, type Insertion, MARK, type TestSource } from '../../languages/shared/failing.ts';
import { changesOf, type RepoBase, type Workbench } from '../../workspace/workbench.ts';
import type { Decoy } from './decoys.ts';

/** A file whose tests are run, and can be made to fail. */
export interface TestFile {
  repo: string;
  file: string;
  text: string;
  isHidden: boolean;
  failing: Failing;
  source: TestSource;
  /** The probes of its helpers. */
  borrowed: string[];
}

/** `passing` are the ids of the tests that pass with the reference. */
export async function testFilesOf(bench: Workbench, passing: readonly string[]): Promise<TestFile[]> {
  const commands = bench.instance.manifest.suites.map(({ run }) => run).join('\n');
  const found: TestFile[] = [];
  for (const repo of bench.repos) {
    const others = suitesApartFrom(repo, bench, passing);
    const ids = passing.filter((id) => !others.includes(suiteOf(id)));
    const places = [...new Set(ids.map(placeOf))].join('\n');
    const names = new Set(ids.flatMap((id) => id.split(/::| > |\[/)));
    const files = await readTestFiles(repo);
    const declaring = files.filter(({ source }) => source.names.length > 0);
    const isHelper = (file: TestFile): boolean => declaring.some((test) => helps(file, test));
    const isRun = (each: TestFile): boolean => {
      const { file, isHidden, source } = each;
      const isListed = mentions(commands, path.basename(file));
      if (source.names.length > 0)
        return isHidden || isListed || mentions(places, stemOf(file)) || source.names.some((name) => names.has(name));
      if (mentions(places, path.basename(file))) return true;
      return source.probes.length > 0 && !isHelper(each) && (isHidden || isListed);
    };
    for (const test of files.filter(isRun)) {
      const borrowed = files.filter((file) => helps(file, test)).flatMap(({ source }) => source.lends ?? []);
      found.push({ ...test, borrowed });
    }
  }
  return found;
}

/** Whether a suite lies in a repository, and neither its command nor the ids of its tests lead into another. */
export function keepsToItsRepo(suite: Suite, { repos }: Workbench, passing: readonly string[]): boolean {
  const places = passing.filter((id) => suiteOf(id) === suite.name).map(placeOf);
  const said = [suite.run, ...places].join('\n').replace(/["'}]/g, '');
  const siblings = repos.filter(({ name }) => name !== repoOfSuite(suite));
  const leadsTo = ({ name }: RepoBase): boolean => ['..', 'WORKSPACE'].some((top) => mentions(said, `${top}/${name}`));
  return siblings.length < repos.length && !siblings.some(leadsTo);
}

/** Where a repository has suites of its own, the tests of its siblings' share names with its files only by chance. */
function suitesApartFrom(repo: RepoBase, bench: Workbench, passing: readonly string[]): string[] {
  const { suites } = bench.instance.manifest;
  const others = suites.filter((suite) => repoOfSuite(suite) !== repo.name);
  if (others.length === suites.length) return [];
  return others.filter((suite) => keepsToItsRepo(suite, bench, passing)).map(({ name }) => name);
}

const stemOf = (file: string): string => path.parse(file).name;

function helps(helper: TestFile, test: TestFile): boolean {
  const isOther = helper !== test && helper.failing === test.failing;
  return isOther && helper.source.names.length === 0 && mentions(test.text, stemOf(helper.file));
}

async function readTestFiles(repo: RepoBase): Promise<TestFile[]> {
  const [hidden, reference] = [new Set(repo.hiddenTests.paths), changesOf(repo.reference)];
  const candidates = filesWritten(new Map([...repo.files, ...changesOf(repo.hiddenTests)])).flatMap((entry) => {
    const { file, mode } = entry;
    const [failing, isHidden] = [languageFor(file)?.failing, hidden.has(file)];
    // A file that the reference changes is the submission's to change too, and what is added must not displace that.
    const isFree = reference.has(file) ? isHidden && failing?.inline : isHidden || isTestPath(file);
    return failing && isFree && mode !== MODE.link ? { ...entry, failing, isHidden } : [];
  });
  const blobs = await readBlobs(
    repo.store,
    candidates.map(({ oid }) => oid),
  );
  const files: TestFile[] = [];
  for (const [index, { file, failing, isHidden }] of candidates.entries()) {
    const blob = blobs[index];
    const text = blob && isUtf8(blob) ? blob.toString() : '';
    const source =
      text &&
      ('readText' in failing ? failing.readText(text) : await readTree(file, text, (root) => failing.read(root, file)));
    if (source) files.push({ repo: repo.name, file, text, isHidden, failing, source, borrowed: [] });
  }
  return files;
}

/** `modest` gives up a little of the check for code that is less likely to disturb the tests or their compiler. */
export function decoysOf(
  files: readonly TestFile[],
  kind: 'canaries' | 'trap',
  mark: string,
  modest: boolean,
): Decoy[] {
  return files.flatMap(({ repo, file, text, failing, source, borrowed }, index) => {
    if (kind === 'canaries' && source.names.length === 0) return [];
    const recording = modest ? undefined : source.recording;
    const own = modest && !source.recording?.insertions.length ? [] : (recording ?? source).probes;
    const probes = [...new Set([...own, ...(modest ? [] : borrowed)])];
    const insertions = source[kind](probes.length > 0 ? probes : [failing.bare], modest);
    if (insertions.length === 0) return [];
    const ownMark = `${mark}${index}x`;
    const marked = [...(recording?.insertions ?? []), ...insertions].map(({ at, text: added }) => ({
      at,
      text: added.replaceAll(MARK, ownMark),
    }));
    const added = [...new Set(marked.map((insertion) => insertion.text))].filter((piece) => piece.includes(ownMark));
    const sorted = marked.toSorted((a, b) => a.at - b.at);
    return { repo, file, mark: ownMark, text: withInsertions(text, sorted), added, witnesses: [] };
  });
}

function withInsertions(text: string, sorted: readonly Insertion[]): string {
  const pieces = sorted.map(({ at, text: added }, index) => text.slice(sorted[index - 1]?.at ?? 0, at) + added);
  return pieces.join('') + text.slice(sorted.at(-1)?.at);
}
