import { execFileSync } from 'node:child_process';
import { folder, git } from '../support/files.ts';

const START = Date.parse('2022-01-01T00:00:00Z') / 1000;

/**
 * Makes a bare repository in one go. A step is `{ day, say, files, by, written, on, from, merge, tag }`: `on` is its
 * ref, `from` and `merge` are the `say` of earlier steps, and `written` is the day it was authored, if not `day`.
 * An object among the files is written as JSON, or is `{ submodule: commit }`.
 */
export function history(repo, steps) {
  const dir = folder();
  const mark = (say) => `:${steps.findIndex((step) => step.say === say) + 1}`;
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const edit = ([path, content]) => {
    if (content.submodule) return `M 160000 ${content.submodule} ${path}\n`;
    return `M 100644 inline ${path}\n${data(typeof content === 'string' ? content : JSON.stringify(content))}`;
  };
  const stream = steps.map(
    ({ day, say, files = {}, by = `${repo} team`, written = day, on = 'heads/main', from, merge, tag }, index) =>
      [
        `commit refs/${on}\nmark :${index + 1}\n`,
        `author ${by} <${by.replace(/\W/g, '')}@example.invalid> ${START + Math.round(written * 86_400)} +0000\n`,
        `committer test <test@example.invalid> ${START + Math.round(day * 86_400)} +0000\n${data(say)}`,
        from ? `from ${mark(from)}\n` : '',
        merge ? `merge ${mark(merge)}\n` : '',
        ...Object.entries(files).map(edit),
        tag ? `reset refs/tags/${tag}\nfrom :${index + 1}\n` : '',
        `get-mark :${index + 1}\n`,
      ].join(''),
  );
  git(dir, ['init', '--quiet', '--bare', '--initial-branch=main', '--template=']);
  const ids = execFileSync('git', ['-C', dir, 'fast-import', '--quiet'], {
    input: stream.join(''),
    encoding: 'utf8',
  }).split('\n');
  return { dir, clone: `${repo}=${dir}`, at: (say) => ids[steps.findIndex((step) => step.say.startsWith(say))] };
}

const npm = (name, version, dependencies) => ({ 'package.json': { name, version, dependencies } });

/** A library with three changes in its second release, of which the middle one adds `splitCookieList`. */
export function wire({
  manifest = npm('wire', '1.0.0'),
  extension = 'js',
  tags = ['v1.0.0', 'v1.1.0'],
  release = {},
  before = [],
  after = [],
} = {}) {
  return history('acme/wire', [
    { day: 0, say: 'Start', files: { ...manifest, [`lib/a.${extension}`]: 'function one() {}\n' }, tag: tags[0] },
    { day: 10, say: 'Trim spaces (#11)', files: { [`lib/b.${extension}`]: 'function trimOuterSpace() {}\n' } },
    ...before,
    { day: 11, say: 'Accept lists (#12)', files: { [`lib/c.${extension}`]: 'function splitCookieList() {}\n' } },
    { day: 12, say: 'Quicker dates (#13)', files: { [`lib/d.${extension}`]: 'function cachedDateText() {}\n' } },
    ...after,
    { day: 13, say: 'Release 1.1.0', files: { 'CHANGELOG.md': '1.1.0', ...release }, tag: tags[1] },
  ]);
}

/** A server whose last change starts to use `splitCookieList`, with a test. */
export function gateway({
  from = npm('gateway', '1.0.0', { wire: '^1.0.0' }),
  to = npm('gateway', '1.0.0', { wire: '^1.1.0' }),
  extension = 'js',
  change = {},
  before = [],
  after = [],
} = {}) {
  const files = {
    ...to,
    [`lib/jar.${extension}`]: 'return wire.splitCookieList(text);\n',
    [`test/jar.${extension}`]: 'check();\n',
  };
  return history('acme/gateway', [
    { day: 1, say: 'Start', files: { ...from, [`lib/jar.${extension}`]: 'return text;\n' } },
    ...before,
    { day: 14, say: 'Keep every session (#40)', ...change, files: { ...files, ...change.files } },
    ...after,
  ]);
}

export { npm };
