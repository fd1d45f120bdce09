import fc from 'fast-check';
import { expect, test } from 'vitest';
import { examineBoundary } from '../../src/classify/boundary/boundary.ts';
import { isOneKeyOff } from '../../src/classify/spelling.ts';
import { versionsOf } from './versions.ts';

const STORE = {
  'package.json': '{ "name": "store" }',
  'index.js': `exports.Table = class { find() {} };
exports.page = () => ({ rows: [], total: 0, filter: 'none' });
exports.sort = () => {};\n`,
  'store.py': 'class Page:\n  total: int\n  def split(self): pass\ndef page(): pass\n',
  'go.mod': 'module example.com/store\n',
  'store.go':
    'package store\ntype Page struct{}\nfunc (p Page) Total() int { return 0 }\nfunc Load() Page { return Page{} }\n',
  'Cargo.toml': '[package]\nname = "store"\n',
  'src/lib.rs': 'pub struct Page;\nimpl Page { pub fn total(&self) -> u32 { 0 } }\npub fn page() -> Page { Page }\n',
  'src/store/Page.java':
    'package store;\npublic class Page { public static Page load() {} public String title() {} }\n',
};

// Each gives the consumer's file with the line under test as its third, and what is printed of a complaint.
const js = {
  file: 'a.js',
  code: (line) =>
    `const store = require('store');\nconst page = store.page();\n${line};\nconst table = new store.Table();\n`,
  log: (said) => `TypeError: ${said} is not a function\n    at run (/workspace/app/a.js:3:1)`,
};
const inLoop = {
  ...js,
  log: (said) => js.log(said).replace('function', 'function or its return value is not iterable'),
};
const ts = {
  file: 'a.ts',
  code: (line) => `import { page } from 'store';\n\n${line};\n`,
  log: (said) => `a.ts(3,1): error TS2551: ${said}`,
};
const python = {
  file: 'a.py',
  code: (line) => `import store\ndef run():\n  ${line}\n`,
  log: (said) =>
    `Traceback (most recent call last):\n  File "/workspace/app/a.py", line 3, in run\nAttributeError: ${said}`,
};
const go = {
  file: 'a.go',
  code: (line) => `package app\nimport "example.com/store"\nfunc run() { ${line} }\n`,
  log: (said) => `./a.go:3:14: ${said}`,
};
const rust = {
  file: 'src/main.rs',
  code: (line) => `use store::{page, Page};\n\nfn main() { ${line}; }\n`,
  log: (said) => `error[E0599]: ${said.replace(/$/m, '\n --> src/main.rs:3:13')}\n`,
};
const java = {
  file: 'src/App.java',
  code: (line) => `import store.Page;\n\nclass App { void run() { ${line}; } }\n`,
  log: (said) =>
    `src/App.java:3: error: cannot find symbol\n  symbol:   method ${said.replace(' in ', '()\n  location: class ')}\n`,
};

async function isDisputed({ file, code, log }, line, said, before = 'done()') {
  const versions = await versionsOf(
    { store: STORE, app: { [file]: code(before) } },
    { store: STORE, app: { [file]: code(line) } },
  );
  const outputs = said ? [{ origin: 'test', name: 't', dir: 'app', text: log(said) }] : [];
  return examineBoundary(versions, outputs, ['app']).disagreements.length > 0;
}

test.each([
  ['page.rows.mapp(f)', js, 'page.rows.mapp'],
  ['page.rows.foreach(f)', js, 'page.rows.foreach'],
  ['page.rows.fitler(f)', js, 'page.rows.fitler', 'page.rows.filter(f)'],
  ['page.rows.lenght', js],
  ['for (const row of page.rows.mapp(f)) use(row)', inLoop, 'page.rows.mapp'],
  ['page.rows.map((row) => ({ seconds: row }))[0].secnds', js],
  ['class Own { render() {} }; new Own(page).rendr()', js, '(intermediate value).rendr'],
  ['page.rows.map(wrap).shufle()', js, 'page.rows.map(...).shufle', 'page.rows.map(wrap).shuffle()'],
  ['page().rows.mapp(f)', ts, "Property 'mapp' does not exist on type 'Table[]'. Did you mean 'map'?"],
  ['store.page().total.bit_lenght()', python, "'int' object has no attribute 'bit_lenght'"],
  ['store.page().name.splitt()', python, "'str' object has no attribute 'splitt'"],
  [
    'store.Load().Age().Secnds()',
    go,
    'store.Load().Age().Secnds undefined (type time.Duration has no field or method Secnds)',
  ],
  ['page().rows().lenn()', rust, 'no method named `lenn` found for struct `Vec<Page>` in the current scope'],
  [
    'page().to_strng()',
    rust,
    'no method named `to_strng` found for struct `Page` in the current scope\nhelp: there is a method `to_string` with a similar name',
  ],
  ['Page.load().title().trimm()', java, 'trimm in String'],
])("%s is the consumer's own slip", async (line, language, said, before) => {
  expect(await isDisputed(language, line, said, before)).toBe(false);
});

test.each([
  ['store.sortt()', js, 'store.sortt'],
  ['table.fnd()', js, 'table.fnd'],
  ['page.max()', js, 'page.max'],
  ['page.totl', js],
  ['page.value', js],
  ['send({ items: page.item })', js, undefined, 'send({ items: page.rows })'],
  ['for (const row of page.all()) use(row)', inLoop, 'page.all'],
  ['page.map(f)', js, 'page.map'],
  ['store.page().splitt()', python, "'Page' object has no attribute 'splitt'"],
  ['store.page().counts()', python, "'Page' object has no attribute 'counts'"],
  ['store.page().rows', python, "'list' object has no attribute 'rows'"],
  ['store.Load().Totl()', go, 'store.Load().Totl undefined (type store.Page has no field or method Totl)'],
  [
    'page().totl()',
    rust,
    'no method named `totl` found for struct `Page` in the current scope\nhelp: there is a method `total` with a similar name',
  ],
  ['Page.load().sizes()', java, 'sizes in Page'],
])('%s is something that the sibling does not offer', async (line, language, said, before) => {
  expect(await isDisputed(language, line, said, before)).toBe(true);
});

test('a letter too many or too few is one key off, and two are not', () => {
  const letter = fc.constantFrom(...'abc');
  fc.assert(
    fc.property(fc.string({ unit: letter, minLength: 3 }), fc.nat(), letter, (word, at, extra) => {
      const longer = (text) =>
        text.slice(0, at % (word.length + 1)) + text.slice(at % (word.length + 1)).replace('', extra);
      expect([isOneKeyOff(longer(word), word), isOneKeyOff(word, longer(word))]).toEqual([true, true]);
      expect([isOneKeyOff(word, word), isOneKeyOff(longer(longer(word)), word)]).toEqual([false, false]);
    }),
  );
});
