import { execFile } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import Slugger from 'github-slugger';
import { marked } from 'marked';
import { expect, inject, it, onTestFinished } from 'vitest';
import { commandLine } from '../src/common/shell-words.ts';
import { folder } from './support/files.ts';
import { hasBubblewrap } from './support/machine.ts';
import { startRegistry } from './support/npm-registry.ts';

const PAGES = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const read = (file) => readFileSync(file, 'utf8');

function tokensOf(markdown, ...types) {
  const found = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => types.includes(token.type) && found.push(token));
  return found;
}

const plainText = ({ tokens, text }) => tokens?.map(plainText).join('') ?? text;
const linksIn = (markdown) => tokensOf(markdown, 'link', 'image').map(({ href }) => href);

/** As GitHub names them. */
function anchorsOf(file) {
  const slugger = new Slugger();
  return tokensOf(read(file), 'heading').map((heading) => slugger.slug(plainText(heading)));
}

function brokenLinks(page) {
  return linksIn(read(page)).filter((link) => {
    if (URL.canParse(link)) return false;
    const [name, anchor] = link.split('#').map(decodeURIComponent);
    const file = name ? path.join(path.dirname(page), name) : page;
    return !existsSync(file) || (anchor !== undefined && file.endsWith('.md') && !anchorsOf(file).includes(anchor));
  });
}

it("lists every page in the README's index", () => {
  const listed = linksIn(read('README.md').split('\n## Manual\n')[1]);
  expect(PAGES).toContain('docs/glossary.md');
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});

it.each(['README.md', ...PAGES])('has no broken link in %s', (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

it('knows a broken link from a sound one', () => {
  const dir = folder({
    'a.md': '# Top\n[1](#top) [2](#end) ![3](gone.png) `[4](code.md)`\n\n| x |\n|---|\n| [5](b/c.md#not-a-heading) |\n',
    'b/c.md': '## The `cases` format\n```sh\n# not a heading\n```\n[6](../a.md#top) [7](#the-cases-format)\n',
  });
  expect(brokenLinks(`${dir}/a.md`)).toEqual(['#end', 'gone.png', 'b/c.md#not-a-heading']);
  expect(brokenLinks(`${dir}/b/c.md`)).toEqual([]);
});

it.skipIf(!hasBubblewrap)('prints what the walkthrough shows, when its commands are typed', async () => {
  const blocks = tokensOf(read('docs/walkthrough.md'), 'code');
  const lines = blocks.flatMap(({ lang, text }) => (lang === 'sh' ? [`$ ${text}`] : text.split('\n')));
  const typed = lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2));

  const registry = await startRegistry([]);
  onTestFinished(() => registry.close());
  const home = folder({
    'bin/lockstep': `#!/bin/sh\nexec ${commandLine([process.execPath, inject('command')])} "$@"\n`,
  });
  chmodSync(`${home}/bin/lockstep`, 0o755);
  cpSync('examples', `${home}/clone/examples`, { recursive: true });
  const env = { ...process.env, ...registry.env, PATH: `${home}/bin:${process.env.PATH}` };
  const { stdout } = await promisify(execFile)('sh', ['-ec', typed.join('\n')], { cwd: `${home}/clone`, env });

  const printed = stdout.replaceAll(home, '/tmp').split('\n');
  const shown = lines.filter((line) => !line.startsWith('$ '));
  expect(shown.join('\n')).toContain('cross-repo-inconsistency (executed), blame gateway');
  expect(printed).toEqual(expect.arrayContaining(shown));
});
