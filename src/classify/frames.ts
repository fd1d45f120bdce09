import { posix } from 'node:path';
import { hasRole, isTestPath } from '../analysis/file-roles.ts';
import type { Printed } from '../languages/shared/diagnostics.ts';
import type { Codebase, Place, Workspace } from './codebase.ts';
import { allRuntimes, anyOf, runtimeOf } from './runtimes.ts';

/** A place that a stack trace or a compiler names. */
export interface Frame extends Place, Printed {
  test: boolean;
}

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
  if (hasRole(clean, 'vendored')) return undefined;
  const [first] = readings;
  if (first && (clean.startsWith('/') || isTestPath(first.file)))
    return { ...first, test: isTestPath(first.file) || !BUILT.test(first.file) };
  if (clean.startsWith('/')) return undefined;
  // A frame may name no folder, and a command may have changed its own.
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

/** `file:line`, `file:[line` or `file(line`, as most compilers and runtimes write it. */
const USUAL_FRAME = /(?<![^\s('"[])((?:file:\/\/)?[^\s:()'"[\]]{1,300}\.[a-z]{1,5})(?::\[?|\()(\d+)/;

function isLoading(printed: string, place: Place, code: Codebase | undefined): boolean {
  const { file, line = 0 } = place;
  const isInside = code
    ?.outline(file)
    ?.definitions.some((one) => one.parameters && one.line <= line && line <= one.endLine);
  return runtimeOf(file)?.isLoading?.(printed, isInside ? undefined : (code?.lineAt(place) ?? '')) ?? false;
}

/** In the order of the text. */
export function framesIn(text: string, workspace: Workspace, dir: string): Frame[] {
  const forms = anyOf([...allRuntimes().map(({ frame }) => frame), USUAL_FRAME]);
  const frames: Frame[] = [];
  let start = 0;
  for (const printed of text.split('\n')) {
    // In TAP, `location` is where the test is declared.
    for (const match of printed.startsWith('location: ') ? [] : printed.slice(0, 1000).matchAll(forms)) {
      const [path = '', line] = match.slice(1).filter(Boolean);
      const found = locate(workspace, dir, path);
      if (!found) continue;
      const place = { ...found, line: Number(line) };
      const loading = isLoading(printed, place, workspace.get(place.repo));
      frames.push({ ...place, loading, offset: start + match.index });
    }
    start += printed.length + 1;
  }
  return frames;
}
