import { hasRole, isCode } from '../../analysis/file-roles.ts';
import { remember } from '../../common/memory.ts';
import type { Snapshot } from '../../languages/shared/ecosystem.ts';

export interface Text {
  file: string;
  text: string;
}

/** What a repository says, by where it says it. */
export interface Evidence {
  /** Its own code. */
  source: Text[];
  /** The code of its tests and their helpers. */
  tests: Text[];
  /** What else its tests read. */
  testData: Text[];
  /** How it is run: CI files, Compose files, Dockerfiles, Makefiles, scripts and settings. Those at its root first. */
  operations: Text[];
  readme: Text[];
}

const OPERATIONS = /(^|\/)((gnumake|make|docker|rake|just|proc)file|[\w.-]*\.(ya?ml|sh|conf(\.\w+)?|ini|cfg|mk|env))$/i;
const TEST_HELPERS = /(^|\/)(tests?[-_]?(utils?|helpers?|support|kit)|(internal|pkg)\/\w*test\w*)\//i;
/** A small project may keep its tests in a file beside its source, under a name that its runner must be given. */
const LONE_TESTS = /^test\.\w+$|(^|\/)(tests|\w+_tests|tests_\w+)\.\w+$/;
const COPIES = /^(deps|external|extern)\//;

export function evidenceIn(snapshot: Snapshot): Evidence {
  return remember(snapshot, 'evidence', () => {
    const evidence: Evidence = { source: [], tests: [], testData: [], operations: [], readme: [] };
    const depth = (file: string): number => file.split('/').length;
    for (const file of snapshot.files.toSorted((a, b) => depth(a) - depth(b))) {
      const kind = kindOf(file);
      const text = kind && snapshot.text(file);
      if (kind && text) evidence[kind].push({ file, text: text.replaceAll('\r\n', '\n') });
    }
    return evidence;
  });
}

function kindOf(file: string): keyof Evidence | undefined {
  if (hasRole(file, 'vendored', 'example') || COPIES.test(file)) return undefined;
  if (/^readme[^/]*$/i.test(file)) return 'readme';
  if (OPERATIONS.test(file)) return 'operations';
  if (hasRole(file, 'test', 'test-support', 'runner-hook') || TEST_HELPERS.test(file)) {
    return isCode(file) ? 'tests' : 'testData';
  }
  if (!isCode(file) || !hasRole(file, 'source')) return undefined;
  return LONE_TESTS.test(file) ? 'tests' : 'source';
}

export function says(texts: readonly Text[], pattern: RegExp): boolean {
  return texts.some(({ text }) => pattern.test(text));
}

/** Lines that are longer than this are data. */
const MAX_LINE = 500;

export function linesOf(texts: readonly Text[]): string[] {
  return texts.flatMap(({ text }) => text.split('\n').filter((line) => line.length <= MAX_LINE));
}

/** The variables that texts set, as a shell, a Dockerfile or a YAML file does. */
export function assignmentsIn(texts: readonly Text[]): { name: string; value: string }[] {
  return linesOf(texts)
    .flatMap((line) => [...line.matchAll(/\b([A-Z][A-Z\d_]+)(?:=|: +)["']?([^\s"']+)/g)])
    .map(([, name = '', value = '']) => ({ name, value }));
}
