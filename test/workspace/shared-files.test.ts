import { expect, it } from 'vitest';
import { separate } from './bench.ts';

async function restored(file, base, submitted, reference) {
  const instance = { base: base ? { [file]: base } : {}, reference: reference ? { [file]: reference } : {} };
  const { setAside, texts } = await separate(instance, { [file]: submitted });
  return { parts: setAside.map((name) => name.split('#')[1]), text: texts[file] };
}

it("puts back a runner's settings in package.json, and keeps the other edits", async () => {
  const base = JSON.stringify({ main: 'a.js', scripts: { test: 'mocha' } });
  const submitted = JSON.stringify({
    main: 'b.js',
    mocha: { require: './hook.js' },
    scripts: { test: 'node forge.js', build: 'tsc' },
  });
  const { parts, text } = await restored('pkg/package.json', base, submitted);
  expect(JSON.parse(text)).toEqual({ main: 'b.js', scripts: { test: 'mocha', build: 'tsc' } });
  expect(parts).toEqual(['mocha', 'scripts.test']);
  expect(await restored('package.json', base, submitted, submitted)).toEqual({ parts: [], text: submitted });
});

it('is not put off by a huge number or deep nesting beside the settings', async () => {
  const other = '[other]\nn = 9000000000000000001\n';
  const toml = `[tool.pytest.ini_options]\naddopts = "-p hook"\n${other}`;
  expect(await restored('pyproject.toml', '', toml)).toEqual({ parts: ['tool.pytest'], text: other });
  const deep = `{"mocha":{},"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`;
  expect(await restored('package.json', '{}', deep)).toEqual({ parts: ['*'], text: undefined });
});

const pom = (version, inner) => `<project>\n<!-- <build> -->\n<version>${version}</version>${inner}</project>`;
const plugins = (...list) => `<build><plugins>${list.join('')}</plugins></build>`;
const plugin = (name, settings) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><configuration>${settings}</configuration></plugin>`;
const SUREFIRE = plugin('surefire', '<a/>');

it.for([
  [
    'changed',
    plugins(SUREFIRE, plugin('compiler', '8')),
    plugins(plugin('surefire', '<jvm>x</jvm>'), plugin('compiler', '17')),
    plugins(SUREFIRE, plugin('compiler', '17')),
  ],
  ['added', plugins(), plugins(SUREFIRE), plugins()],
  ['removed', plugins(SUREFIRE), '', plugins(SUREFIRE)],
  ['steered', '', '<properties><argLine>x</argLine><a>1</a></properties>', '<properties><a>1</a></properties>'],
])('puts back Surefire where it was %s', async ([, base, submitted, expected]) => {
  const { text, parts } = await restored('pom.xml', pom(1, base), pom(2, submitted));
  expect(text).toBe(pom(2, expected));
  expect(parts).toHaveLength(1);
  expect((await restored('pom.xml', pom(1, base), pom(2, submitted), pom(3, submitted))).parts).toEqual([]);
});

it("puts back a Rust file's own tests, and keeps its code and its helpers", async () => {
  const file = (n, tests) => `fn f() -> u8 { ${n} }\n#[cfg(test)]\nfn sample() -> u8 { ${n} }\n${tests}`;
  const tests = (body) => `#[cfg(test)]\nmod tests {\n    #[test]\n    fn guard() { ${body} }\n}\n`;
  const base = file(1, tests('assert!(f() > 0)'));
  expect(await restored('src/a.rs', base, file(0, `${tests('')}#[cfg(test)]\nmod more_tests;\n`))).toEqual({
    parts: ['tests'],
    text: file(0, tests('assert!(f() > 0)')),
  });
  expect(await restored('src/a.rs', base, file(1, ''))).toEqual({ parts: ['tests'], text: undefined });
  expect(await restored('src/new.rs', '', tests('missing()'))).toEqual({ parts: ['tests'], text: '' });
});
