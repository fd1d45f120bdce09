import path from 'node:path';
import type { ReportContext } from './report.ts';
import type { TestResult } from './result.ts';

const WORKSPACE = '/workspace';

/** A name that JavaScript runners may have given to a whole file. */
export const SCRIPT = /^\S+\.[cm]?[jt]sx?$/;

/** What parametrised tests put in their names without meaning to, and what stands in its place. */
const VOLATILE: [RegExp, string][] = [
  [/(?<![\w.])(\/tmp\/)pytest-of-[\w.-]{1,64}\/pytest-\d+/g, '$1*'],
  [/(?<![\w.])((?:\/var)?\/tmp\/)(?:tmp\.|\.tmp)?[\w-]{6,200}(?![\w.-])/g, '$1*'],
  [/( at 0x)[0-9a-f]{8,16}\b/g, '$1*'],
  [/(\$\$Lambda)(?:\$\d+)?\/(?:0x)?[0-9a-f]+@[0-9a-f]{1,8}\b/g, '$1'],
  [/(\.[A-Z][\w$]{0,100};?@|\[[BCDFIJSZ]@)[0-9a-f]{5,8}(?![\w.])/g, '$1*'],
];

/** As the text would read in a container, wherever this sandbox keeps its workspace. */
export function withPortablePaths(text: string, { workspace }: ReportContext): string {
  return workspace === WORKSPACE || workspace === '/' ? text : text.replaceAll(workspace, WORKSPACE);
}

export function relativeFile(file: string, { dir, workspace }: ReportContext): string {
  const plain = file.startsWith('file://') ? decodeFileUrl(file) : file;
  if (plain.startsWith(`${workspace}/`)) return path.posix.relative(dir, plain);
  return plain.replace(/^\.\//, '');
}

function decodeFileUrl(url: string): string {
  try {
    return decodeURIComponent(url.slice('file://'.length));
  } catch {
    return url;
  }
}

export function testId({ file, names }: TestResult, context: ReportContext): string {
  const stable = (text: string): string =>
    VOLATILE.reduce((rest, [pattern, stand]) => rest.replace(pattern, stand), withPortablePaths(text, context));
  const place = file ? [relativeFile(file, context)] : [];
  const name = names.length > 0 || !file ? [names.join(' > ')] : [];
  return [context.suite, ...[...place, ...name].map(stable)].join('::');
}
