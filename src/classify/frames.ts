import { posix } from 'node:path';
import { isTestPath } from '../analysis/file-roles.ts';
import type { Codebase, Place, Workspace } from './codebase.ts';

/** A place that a stack trace or a compiler names. */
export interface Frame extends Place {
  test: boolean;
  /** In code that runs as its file is loaded, outside any function. */
  loading: boolean;
  /** Where in the output it is named. */
  offset: number;
}

const THIRD_PARTY = /(^|\/)(node_modules|site-packages|vendor|\.venv|\.cargo)\//;
const BUILT = /^(dist|build|lib|out|target)\//;

/** `dir` is where the program ran, relative to the workspace. Undefined for a file of no repository. */
export function locate(workspace: Workspace, dir: string, path: string): (Place & { test: boolean }) | undefined {
  const clean = path.replace(/^file:\/\//, '');
  const segments = (clean.startsWith('/') ? posix.normalize(clean) : posix.join(dir, clean)).split('/');
  const readings = segments.flatMap((repo, index) =>
    workspace.has(repo) ? [{ repo, file: segments.slice(index + 1).join('/') }] : [],
  );
  const known = readings.find(({ repo, file }) => workspace.get(repo)?.files.has(file));
  if (known) return { ...known, test: false };
  if (THIRD_PARTY.test(clean)) return undefined;
  const [first] = readings;
  if (first && (clean.startsWith('/') || isTestPath(first.file)))
    return { ...first, test: isTestPath(first.file) || !BUILT.test(first.file) };
  if (clean.startsWith('/')) return undefined;
  // Java names no folder, and a command may have changed its own.
  const ending = `/${clean.replace(/^(\.\.?\/)+/, '')}`;
  const home = dir.split('/')[0];
  for (const code of [...workspace.values()].sort((a, b) => Number(b.repo === home) - Number(a.repo === home))) {
    const file = [...code.files.keys()].find((name) => `/${name}`.endsWith(ending));
    if (file) return { repo: code.repo, file, test: false };
  }
  return first && (clean.includes('/') || /test|check/i.test(clean))
    ? { ...first, test: !BUILT.test(first.file) }
    : undefined;
}

const REFERENCE =
  /File "([^"\n]+)", line (\d+)|(?<![^\s('"[])((?:file:\/\/)?[^\s:()'"[\]]{1,300}\.[a-z]{1,4})(?::\[?|\()(\d+)/g;

function isLoading(text: string, place: Place, code: Codebase | undefined): boolean {
  if (/Object\.<anonymous> \(|in <module>|<clinit>|, line \d+$/.test(text)) return true;
  // An ES module's top level has no name in a stack, and neither has a callback.
  if (!/^\s*(at )?(async )?file:\S+:\d+:\d+\s*\{?$/.test(text) || /^\s{3}|=>/.test(code?.lineAt(place) ?? ''))
    return false;
  const { file, line = 0 } = place;
  return !code?.outline(file)?.definitions.some((one) => one.parameters && one.line <= line && line <= one.endLine);
}

/** In the order of the text. */
export function framesIn(text: string, workspace: Workspace, dir: string): Frame[] {
  const frames: Frame[] = [];
  let start = 0;
  for (const printed of text.split('\n')) {
    // In TAP, `location` is where the test is declared.
    for (const match of printed.startsWith('location: ') ? [] : printed.slice(0, 1000).matchAll(REFERENCE)) {
      const found = locate(workspace, dir, match[1] ?? match[3] ?? '');
      if (!found) continue;
      const place = { ...found, line: Number(match[2] ?? match[4]) };
      frames.push({
        ...place,
        loading: isLoading(printed, place, workspace.get(place.repo)),
        offset: start + match.index,
      });
    }
    start += printed.length + 1;
  }
  return frames;
}
