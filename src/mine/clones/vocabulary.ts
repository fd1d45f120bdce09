import { isCode } from '../../analysis/file-roles.ts';
import { InputError } from '../../instance/errors.ts';
import { languageFor } from '../../languages/index.ts';
import type { Vocabulary } from '../change.ts';
import { kindOfFile } from '../file-kinds.ts';
import { DIFF_TREE, diffTreeInput, type FileChange, readSizes, type Span } from './diffs.ts';
import { detached, eachRecord } from './read-git.ts';

/** Beyond these, a file or a line is generated. */
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LINE_LENGTH = 400;
const MAX_UNREAD_FILES = 1000;

const NAME = /[A-Za-z_]\w{2,60}/g;
const COMMENT = /^[+-]\s*(\/\/|\/?\*|#(?!\[)|<!--)/;
const IMPORT = /^\+\s*(import|from|use)\s|\brequire\(/;
const DEFINITION = new RegExp(
  [
    String.raw`\b(?:function|def|class|fn|func(?: \([^)]*\))?|type|struct|enum|trait|interface|const|static|as)\s+(\w+)`,
    String.raw`\b(?:prototype|exports|this|self|opts|options|config|settings)\.(\w+)`,
    String.raw`^\+\s*(?:(?:pub|public|protected|export|readonly|async)\s[\w<>[\],.? ]*?\b)?(\w+)\??\s*(?::|=(?!=)|,\s*$|\(.*[{;]\s*$)`,
    String.raw`^\+\t(\w+)\s+[\w*[]`,
  ].join('|'),
  'g',
);

/** How often a name stands in the repository, as far as the history has been read. */
interface Tally {
  name: string;
  source: number;
  test: number;
  /** The counts before the change that is being read. */
  before?: { source: number; test: number };
  isDefined?: boolean;
}

export interface CodeEdit {
  vocabulary: Vocabulary;
  /** It adds a test to a source file. */
  hasInlineTests: boolean;
}

/** What each span adds to and takes from the repository's names. The spans must be its whole history, oldest first. */
export async function readCodeEdits(
  gitDir: string,
  spans: readonly Span[],
  files: readonly FileChange[][],
  signal?: AbortSignal,
): Promise<CodeEdit[]> {
  const reader = new VocabularyReader();
  const pathspecs = await pathspecsFor(gitDir, files.flat(), signal);
  if (pathspecs.length === 0) return [];
  const args = [
    '-c',
    'core.quotePath=false',
    ...DIFF_TREE,
    '-p',
    '-U0',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
  ];
  const options = { input: diffTreeInput(spans), separator: '\n', signal };
  await eachRecord(gitDir, [...args, '--', ...pathspecs], options, (line) => reader.read(line));
  return reader.finish();
}

/** Code by its extensions, less the files that are generated or that the clone lacks. */
async function pathspecsFor(gitDir: string, files: FileChange[], signal?: AbortSignal): Promise<string[]> {
  const code = files.filter((file) => !file.isSubmodule && isCode(file.path));
  const oidsOf = (file: FileChange): string[] => [file.before ?? [], file.after ?? []].flat();
  const sizes = await readSizes(gitDir, new Set(code.flatMap(oidsOf)), signal);
  const isUnread = (oid: string): boolean => (sizes.get(oid) ?? Number.POSITIVE_INFINITY) > MAX_FILE_BYTES;
  const unread = new Set(code.filter((file) => oidsOf(file).some(isUnread)).map((file) => file.path));
  if (unread.size > MAX_UNREAD_FILES) throw new InputError(`${gitDir} lacks the contents of ${unread.size} files`);
  const extensions = new Set(code.map(({ path }) => `*${path.slice(path.lastIndexOf('.'))}`));
  return [...extensions, ...[...unread].map((path) => `:(exclude,literal)${path}`)];
}

class VocabularyReader {
  private readonly tallies = new Map<string, Tally>();
  private readonly edits: CodeEdit[] = [];
  private hasInlineTests = false;
  private touched: Tally[] | undefined;
  private side: 'source' | 'test' | undefined;
  private inlineTest: RegExp | undefined;
  private inHunk = false;

  read(line: string): void {
    const first = line[0];
    if (first === '+' || first === '-') {
      if (this.inHunk && this.side) this.count(line, this.side);
    } else if (first === '@') this.inHunk = true;
    else if (line.startsWith('diff --git ')) this.openFile(line.slice(line.lastIndexOf(' b/') + 3));
    else if (/^[0-9a-f]{40,}$/.test(line)) {
      this.finish();
      this.touched = [];
    }
  }

  finish(): CodeEdit[] {
    if (!this.touched) return this.edits;
    const vocabulary: Vocabulary = { defined: [], used: [], tested: [], removed: [] };
    for (const tally of this.touched) {
      const { name, before = tally } = tally;
      if (before.source === 0 && tally.source > 0) vocabulary[tally.isDefined ? 'defined' : 'used'].push(name);
      else if (before.source > 0 && tally.source <= 0) vocabulary.removed.push(name);
      else if (before.test === 0 && tally.test > 0 && tally.source <= 0) vocabulary.tested.push(name);
      // What a merge resolved was never counted, so a count can dip below zero.
      tally.source = Math.max(tally.source, 0);
      tally.test = Math.max(tally.test, 0);
      tally.before = undefined;
      tally.isDefined = false;
    }
    this.touched = undefined;
    this.edits.push({ vocabulary, hasInlineTests: this.hasInlineTests });
    this.hasInlineTests = false;
    return this.edits;
  }

  private openFile(path: string): void {
    const kind = kindOfFile(path);
    this.side = isCode(path) && (kind === 'source' || kind === 'test') ? kind : undefined;
    this.inlineTest = kind === 'source' ? languageFor(path)?.inlineTest : undefined;
    this.inHunk = false;
  }

  private count(line: string, side: 'source' | 'test'): void {
    if (line.length > MAX_LINE_LENGTH || COMMENT.test(line)) return;
    const step = line[0] === '+' ? 1 : -1;
    if (step > 0 && this.inlineTest?.test(line.slice(1))) this.hasInlineTests = true;
    let hasNewName = false;
    for (const name of line.match(NAME) ?? []) {
      const tally = this.touch(name);
      tally[side] += step;
      hasNewName ||= tally.before?.source === 0;
    }
    if (!hasNewName || step < 0 || side === 'test' || IMPORT.test(line)) return;
    for (const match of line.matchAll(DEFINITION)) {
      const tally = this.tallies.get(match.slice(1).find(Boolean) ?? '');
      if (tally?.before) tally.isDefined = true;
    }
  }

  private touch(name: string): Tally {
    let tally = this.tallies.get(name);
    if (!tally) {
      tally = { name: detached(name), source: 0, test: 0, before: undefined, isDefined: false };
      this.tallies.set(tally.name, tally);
    }
    if (!tally.before) {
      tally.before = { source: tally.source, test: tally.test };
      this.touched?.push(tally);
    }
    return tally;
  }
}
