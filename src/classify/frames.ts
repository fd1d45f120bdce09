import { posix } from 'node:path';
import { isTestPath } from '../instance/test-paths.ts';
import type { Place, Workspace } from './codebase.ts';

/** A place that a stack trace or a compiler names. */
export interface Frame extends Place {
  test: boolean;
  /** `module` is code that runs as its file loads. A frame without a function's name may be that, or a callback. */
  scope: 'module' | 'anonymous' | 'function';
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

function scopeOf(line: string): Frame['scope'] {
  if (/Object\.<anonymous> \(|in <module>|<clinit>/.test(line)) return 'module';
  return /^\s*(at )?(async )?file:\S+:\d+:\d+\s*\{?$/.test(line) ? 'anonymous' : 'function';
}

/** In the order of the text. */
export function framesIn(text: string, workspace: Workspace, dir: string): Frame[] {
  const frames: Frame[] = [];
  let start = 0;
  for (const line of text.split('\n')) {
    for (const match of line.slice(0, 1000).matchAll(REFERENCE)) {
      const place = locate(workspace, dir, match[1] ?? match[3] ?? '');
      if (place)
        frames.push({
          ...place,
          line: Number(match[2] ?? match[4]),
          scope: scopeOf(line),
          offset: start + match.index,
        });
    }
    start += line.length + 1;
  }
  return frames;
}
