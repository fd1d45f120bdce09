import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { parse, stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { rustMinorAt } from '../../../src/languages/rust/ecosystem/version.ts';
import { changed, inferred, planned } from '../../build/support.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { dateOfRust, serveFolders, verified } from '../support.ts';

const crate = (name, version, rest = '') =>
  `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2018"\n${rest}\n`;

async function registryOf(releases) {
  const dir = folder();
  const registry = await serveFolders(dir);
  const index = { 'config.json': JSON.stringify({ dl: `${registry.url}/crates` }) };
  for (const { name, vers, code, needs = {}, pubtime = '2016-01-01T00:00:00Z', yanked = false } of releases) {
    const root = `${name}-${vers}`;
    const files = {
      [`${root}/Cargo.toml`]: crate(name, vers, stringify({ dependencies: needs })),
      [`${root}/src/lib.rs`]: code,
    };
    const packed = execFileSync('tar', ['-czf', '-', '-C', folder(files), root]);
    writeFiles(dir, { [`crates/${name}/${vers}/download`]: packed });
    const deps = Object.entries(needs).map(([name, req]) => ({
      name,
      req,
      features: [],
      optional: false,
      default_features: true,
    }));
    const cksum = createHash('sha256').update(packed).digest('hex');
    const file = `${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`;
    index[file] = `${index[file] ?? ''}${JSON.stringify({ name, vers, deps, cksum, features: {}, yanked, pubtime })}\n`;
  }
  writeFiles(dir, index);
  return registry;
}

const WIRE = '#![deny(warnings)]\nfn unused() {}\npub struct Jar;\n';
const unitTests = (body) => `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn splits() { ${body} }\n}\n`;

test.skipIf(!hasBubblewrap || lacks('cargo', 'cc', 'python3'))(
  'a change across two crates is built and found joint',
  async () => {
    const date = dateOfRust();
    const later = '2099-01-01T00:00:00Z';
    const registry = await registryOf([
      { name: 'wire', vers: '0.3.3', code: 'pub struct Released;' },
      { name: 'plugin', vers: '1.0.0', code: 'pub fn jar() -> wire::Jar { wire::Jar }', needs: { wire: '0.3' } },
      { name: 'marks', vers: '1.0.0', code: "pub const MARK: char = ';';", yanked: true },
      { name: 'marks', vers: '1.1.0', code: "pub const MARK: char = '?';", pubtime: later },
      { name: 'timer', vers: '1.0.0', code: 'compile_error!("needs a nightly");' },
      { name: 'checks', vers: '1.0.0', code: 'pub const FINE: bool = true;' },
    ]);
    const wire = changed(
      'acme/protocols',
      {
        'Cargo.toml': '[workspace]\nmembers = ["wire"]\n',
        'wire/Cargo.toml': crate('wire', '0.3.2'),
        'wire/src/lib.rs': WIRE,
      },
      {
        'wire/Cargo.toml': crate('wire', '0.3.2', '[dependencies]\nmarks = "1"'),
        'wire/src/lib.rs': `${WIRE}pub fn many(text: &str) -> usize { text.split(marks::MARK).count() }\n${unitTests('assert_eq!(super::many("a;b"), 2);')}`,
      },
      { date },
    );
    const manifest = (wanted, rest = '') =>
      crate(
        'gateway',
        '1.0.0',
        `[features]\nlists = []\n[dependencies]\nplugin = "1"\n[dependencies.wire]\n${wanted}\n${rest}`,
      );
    const gateway = changed(
      'acme/gateway',
      { 'Cargo.toml': manifest('git = "file:///nowhere/wire"'), 'src/lib.rs': '' },
      {
        'Cargo.toml': manifest('version = "0.3.3"', '[dev-dependencies]\nchecks = "1"\ntimer = "1"'),
        'src/lib.rs': 'pub fn count(text: &str) -> usize { wire::many(text) }\n',
        'benches/speed.rs': 'use timer;',
        'tests/count.rs':
          '#![cfg(feature = "lists")]\n#[test]\nfn counts() { assert_eq!(gateway::count("a;b"), 2); }\n',
        'tests/plugin.rs': '#[test]\nfn shares_types() { let _: wire::Jar = plugin::jar(); assert!(checks::FINE); }\n',
      },
      { date },
    );

    const { verdict, reason, tests } = await verified([gateway, wire], { LOCKSTEP_MIRROR_CRATES: registry.url });

    expect(verdict, reason).toBe('joint');
    expect(tests).toMatchObject({
      'protocols/wire::wire (src/lib.rs)::tests::splits': { role: 'target', needs: ['protocols'] },
      'gateway::tests/count.rs::counts': { role: 'target', needs: ['gateway', 'protocols'] },
      // It passes beside a target that does not compile, with a crate that only the solution's manifest names.
      'gateway::tests/plugin.rs::shares_types': { role: 'guard' },
    });
    expect(registry.requests.filter((url) => url.endsWith('/download')).sort()).toEqual(
      ['checks', 'marks', 'plugin', 'timer'].map((name) => `/crates/${name}/1.0.0/download`),
    );
  },
);

test('a test that cannot be parted from the solution is not run, and the build says so', async () => {
  const nested = 'pub mod inner {\n    #[test]\n    fn deep() {}\n}\n';
  const before = { 'Cargo.toml': crate('wire', '1.0.0', 'rust-version = "1.80"'), 'src/lib.rs': '' };
  const wire = changed('acme/wire', before, { 'src/lib.rs': nested + unitTests('') }, { date: '2024-04-14T00:00:00Z' });

  const { manifest, notes } = await planned([wire]);

  expect(manifest.environment.image).toBe('rust:1.80');
  expect(manifest.suites[0].run).toContain('--lib -- --skip ::deep');
  expect(notes.join()).toContain('deep');
});

test('a development dependency is left out when only the helpers of other tests use it', async () => {
  const before = {
    'Cargo.toml': crate('wire', '1.0.0', '[dev-dependencies]\nprinter = "1"\nfetcher = "1"'),
    'src/lib.rs': '',
    'tests/debug/mod.rs': 'use printer;\n',
    'tests/corpus/mod.rs': 'use fetcher;\n',
    'tests/round_trip.rs': 'mod corpus;\n',
  };
  const after = {
    'src/lib.rs': 'pub fn split() {}\n',
    'tests/split.rs': '#[path = "debug/mod.rs"]\nmod shown;\n#[test]\nfn splits() {}\n',
  };

  const plan = JSON.stringify(await inferred(changed('acme/wire', before, after)));

  expect(plan).toContain('-fetcher');
  expect(plan).not.toContain('-printer');
});

test('a binding that is named after its library, and has its name only from its crate, is built as its dependant', async () => {
  const wire = changed(
    'acme/wire',
    {
      'Cargo.toml': crate('wire', '1.0.0'),
      'src/lib.rs': '',
      'tool/Cargo.toml': crate('tool', '1.0.0', '[dependencies]\nwire = { path = ".." }'),
      'tool/src/main.rs': '',
    },
    { 'src/lib.rs': '// New.', 'tool/src/main.rs': '// New.' },
  );
  const binding = changed(
    'acme/wire-py',
    {
      'Cargo.toml': crate('wire', '0.1.0', '[lib]\ncrate-type = ["cdylib"]\n[dependencies]\nwire = "1"\npyo3 = "0.20"'),
      'pyproject.toml': '[build-system]\nrequires = ["maturin"]\nbuild-backend = "maturin"\n',
      '.github/workflows/ci.yml': '- run: pip install -U "numpy>=1" twine',
      'other/setup.py': 'setup(name="wire-in-c", ext_modules=[Extension("wire", ["wire.c"])])',
    },
    {
      'src/lib.rs': '// New.',
      'other/wire.c': '// New.',
      'tests/test_wire.py': 'import numpy, stranger\ndef test_it(): pass\n',
    },
  );

  const { manifest } = await planned([binding, wire]);

  expect(Object.keys(manifest.repos)).toEqual(['wire', 'wire-py']);
  expect(manifest.repos['wire-py'].build.match(/lockstep_link .*/g)).toEqual(['lockstep_link wire-py']);
  expect(manifest.suites.at(-1).run).toContain('tests/test_wire.py');
  expect(manifest.environment.setup.match(/(?<=prove\.py" )\w.*/g)).toEqual(['wire-py wire']);
  expect(manifest.environment.setup).toMatch(/"wanted": \[\s+"numpy",\s+"setuptools/);
});

test.each([
  ['2018-05-26', 53],
  ['2024-03-20', 76],
  ['2024-03-22', 77],
])('the Rust of %s is 1.%i', (date, minor) => expect(rustMinorAt(new Date(date))).toBe(minor));

test.skipIf(lacks('python3'))('the helper that rewrites manifests keeps the meaning of any TOML', () => {
  const key = fc.string({ unit: 'grapheme', maxLength: 6 }).filter((name) => name !== '__proto__');
  const { table } = fc.letrec((tie) => ({
    table: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string({ unit: fc.constantFrom(...'a"\'\\#\n\t[é') }),
      fc.integer(),
      fc.boolean(),
      tie('table'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const byHand = `\uFEFFa.b = 'c:\\d' # note\r\ne = """\nf "g" \\\n  h"""\ni = [\n 1, # one\n]\n[t.'cfg(a = "b")'.d]\nj = '''k'l'''\n[[m]]\n[m.n]\no = 1.5\n`;
  const documents = [byHand, ...fc.sample(table, 200).map((each) => stringify(each))];
  const script =
    'import json, sys, manifest\nprint(json.dumps([manifest.dumps(manifest.loads(text)) for text in json.load(sys.stdin)]))';

  const rewritten = execFileSync('python3', ['-B', '-c', script], {
    cwd: 'assets/setup/cargo',
    input: JSON.stringify(documents),
  });

  expect(JSON.parse(rewritten).map((text) => parse(text))).toEqual(
    documents.map((text) => parse(text.replace('\uFEFF', ''))),
  );
});
