import path from 'node:path/posix';
import { hasRole, isTestPath } from '../../analysis/file-roles.ts';
import { languageFor } from '../../languages/index.ts';
import { anyLanguageHas } from '../../languages/protections.ts';
import { ancestors, type FileGraph, inRepo } from '../file-graph.ts';
import type { Harness } from './harness.ts';
import { matcherOf } from './suite-walk.ts';

const HELPER = /(^|\/)_*(test[-_]?(utils?|helpers?|support|lib)|mocks?)_*[/.]/i;
/** Names that a package of the product can have, with its own tests beside its source. */
const ALSO_A_PACKAGE = /\/(specs?|testing)$/;
/** A runner finds these by the name of a test or of a module. */
const FOUND_BY_NAME = /(^|\/)(__mocks__|[^/]*snapshots_*)\/|\.snap(shot)?$/;

/** Tells tests and what serves them from source that only has such a name. Paths begin with the repository's name. */
export class TestLike {
  private readonly graph: FileGraph;
  private readonly harness: Harness;
  private readonly hiddenTests: readonly string[];
  /** Folders that are named for tests, and hold some. */
  private readonly testFolders: ReadonlySet<string>;
  private readonly solutionFolders: ReadonlySet<string>;
  private readonly modules: ReadonlySet<string>;

  constructor(graph: FileGraph, harness: Harness, hiddenTests: readonly string[], solution: Iterable<string>) {
    this.solutionFolders = new Set([...solution].map((file) => path.dirname(file)));
    this.graph = graph;
    this.harness = harness;
    this.hiddenTests = hiddenTests;
    this.modules = new Set(graph.paths().map(moduleOf));
    const tests = graph.paths().filter((file) => isTestPath(path.basename(file)));
    const held = [...hiddenTests, ...tests, ...harness.operands.map((operand) => `${operand}/`)];
    this.testFolders = new Set([...new Set(held.flatMap(ancestors))].filter(isNamedForTests));
  }

  /** Whether an edit to a file that the repository has is an edit to its tests. */
  async servesTests(file: string): Promise<boolean> {
    if (!looksLikeTest(file) && !(await this.isWrittenForTests(file))) return false;
    const folder = this.testFolderOf(file);
    const mayBeSource = !folder || (ALSO_A_PACKAGE.test(folder) && !isTestPath(path.basename(file)));
    if (!mayBeSource || FOUND_BY_NAME.test(file)) return true;
    if (await this.harness.isLoadedBySource(file, looksLikeTest)) return false;
    const isUsedByTests = async (): Promise<boolean> =>
      (await this.graph.loadersOf(file)).some((each) => looksLikeTest(each) || this.hiddenTests.includes(each));
    return folder !== undefined || isTestPath(inRepo(file)) || isUsedByTests();
  }

  /** Whether a new file counts only if the submission's source loads it. */
  needsLoader(file: string): boolean {
    return isTestPath(inRepo(file)) || anyLanguageHas('collected', file) || this.isPickedUp(file);
  }

  /** Whether the tests could load a new file of their own accord, so that it must not count whoever else does. */
  isPickedUp(file: string): boolean {
    if (FOUND_BY_NAME.test(file) && (looksLikeTest(file) || this.testFolderOf(file))) return true;
    const folder = this.testFolderOf(file);
    if (!folder || !languageFor(file)) return false;
    if (moduleOf(file) === folder || this.modules.has(moduleOf(file))) return true;
    const given = this.harness.operands.filter((operand) => `${operand}/`.startsWith(`${folder}/`));
    return given.length === 0 || given.some((operand) => matcherOf(operand)(file));
  }

  /** Beside the reference's changes, such code is the product. */
  private async isWrittenForTests(file: string): Promise<boolean> {
    const forTests = languageFor(file)?.protection?.forTests;
    if (!forTests || this.solutionFolders.has(path.dirname(file))) return false;
    return forTests.test((await this.graph.text(file)) ?? '');
  }

  private testFolderOf(file: string): string | undefined {
    return ancestors(file).find((folder) => this.testFolders.has(folder));
  }
}

/** Of two files with the same, an import could get either. */
function moduleOf(file: string): string {
  return file.replace(/(\/(index|mod|__init__))?\.\w+$/, '');
}

function isNamedForTests(folder: string): boolean {
  return folder.includes('/') && hasRole(`${inRepo(folder)}/_`, 'test', 'test-support');
}

function looksLikeTest(file: string): boolean {
  return hasRole(inRepo(file), 'test', 'test-support') || HELPER.test(inRepo(file));
}
