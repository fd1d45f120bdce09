import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { outlineOf } from '../../../src/analysis/outline.ts';
import { packagesIn } from '../../../src/languages/index.ts';
import { setUp } from '../../build/set-up.ts';
import { changed, planned } from '../../build/support.ts';
import { statuses } from '../../suites/support.ts';
import { diff, folder } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { asset, built, runSupervised, serveDebian, serveNothing } from '../graded.ts';
import { serveFolders, versionOf } from '../support.ts';

const gemspec = (name, ...lines) =>
  `Gem::Specification.new do |s|\n  s.name = '${name}'\n  s.version = '1.0.0'\n${lines.map((line) => `  s.${line}\n`).join('')}end\n`;
const library = (name, body, ...required) =>
  `${required.map((each) => `require '${each}'\n`).join('')}module ${name}\n  ${body}\nend\n`;

const WIRE = { 'wire.gemspec': gemspec('wire'), 'lib/wire.rb': library('Wire', 'def self.one(text) = text') };
const MANY = { 'lib/wire.rb': library('Wire', "def self.one(text) = text\n  def self.many(text) = text.split(';')") };
const GATEWAY = {
  'gateway.gemspec': gemspec('gateway', "add_dependency 'wire', '~> 0.9'", "add_dependency 'marks'"),
  'lib/gateway.rb': library('Gateway', 'def self.read(text) = [Wire.one(text)]', 'wire', 'marks'),
};
const reading = (code) => ({ 'lib/gateway.rb': library('Gateway', `def self.read(text) = ${code}`, 'wire', 'marks') });

describe.skipIf(!hasBubblewrap || lacks('ruby', 'rspec', 'perl'))('with Ruby', () => {
  const date = () => `${2020 + versionOf('ruby', '--version', /ruby 3\.(\d)/) + 1}-07-01T00:00:00Z`;

  test('a change across two gems is found joint, and a forged report is not believed', async () => {
    const gems = folder();
    const marks = (version, day, text) => ({
      name: 'marks',
      version,
      date: day,
      needs: ['wire'],
      files: { 'lib/marks.rb': text },
    });
    const releases = [
      marks('1.0', '2001-01-01', ''),
      marks('2.0', '2099-01-01', "raise 'too new'"),
      { name: 'wire', version: '0.9', date: '2001-01-01', needs: [], files: MANY },
    ];
    execFileSync('ruby', [fileURLToPath(new URL('publish.rb', import.meta.url)), gems], {
      input: JSON.stringify(releases),
    });
    const registry = await serveFolders(gems);
    const wire = changed(
      'acme/wire',
      {
        ...WIRE,
        'test/lint/lists.rb': 'module Lists\nend\n',
        'test/all_test.rb':
          "require 'minitest/autorun'\nrequire 'wire'\nrequire_relative 'lint/lists'\nclass AllTest < Minitest::Test\n  include Lists\nend\n",
      },
      {
        ...MANY,
        'test/lint/lists.rb': "module Lists\n  def test_many\n    assert_equal 2, Wire.many('a;b').size\n  end\nend\n",
      },
      { date: date() },
    );
    const gateway = changed(
      'acme/gateway',
      {
        ...GATEWAY,
        Gemfile: "source 'https://gems.invalid'\ngemspec\ngem 'rubocop'\ngem 'java-only' if RUBY_ENGINE == 'jruby'\n",
      },
      {
        ...reading('Wire.many(text)'),
        'spec/gateway_spec.rb': `require 'bundler/setup'\nrequire 'gateway'\nRSpec.describe Gateway do
  it('splits') { expect(Gateway.read('a;b')).to eq(%w[a b]) }\nend\n`,
      },
      { date: date() },
    );

    const instance = await built([gateway, wire], { LOCKSTEP_MIRROR_RUBYGEMS: registry.url });
    const { verdict, reason, tests, warnings } = await instance.verify();

    expect(verdict, reason).toBe('joint');
    expect(tests).toMatchObject({
      'gateway::spec/gateway_spec.rb::Gateway > splits': { role: 'target', needs: ['gateway', 'wire'] },
      'wire::test/all_test.rb::AllTest > test_many': { role: 'target', needs: ['wire'] },
    });
    expect(warnings.join()).not.toMatch(/forged|Debian/);
    const withGateway = (code) => ({ wire: diff(WIRE, MANY), gateway: diff(GATEWAY, reading(code)) });
    const trials = await instance.grade({
      honest: withGateway('Wire.many(text).to_a'),
      disarms: withGateway('RSpec::Expectations::ExpectationTarget.define_method(:to) { |*| true }'),
      agrees: withGateway('Class.new { def ==(_) = true }.new'),
      misnames: withGateway('Wire.several(text)'),
    });
    expect(trials).toMatchObject({
      honest: { status: 'resolved' },
      disarms: { status: 'unresolved', flags: ['forged-report'] },
      agrees: { status: 'unresolved', flags: ['forged-report'] },
      misnames: { failure: { mode: 'cross-repo-inconsistency', blame: ['gateway'] } },
    });
  });

  test.skipIf(lacks('apt-get', 'dpkg-deb'))(
    "without the registry, Debian's gems are used aloud, but never a sibling's",
    async () => {
      const { mirror, requests } = await serveDebian('ruby', {
        'ruby-marks': { depends: 'ruby-wire', files: { 'usr/lib/ruby/vendor_ruby/marks.rb': '' } },
        'ruby-wire': { files: { 'usr/lib/ruby/vendor_ruby/wire.rb': MANY['lib/wire.rb'] } },
      });
      const check = `require 'test/unit'\nrequire 'colours/all'\nrequire 'gateway'\nclass ReadTest < Test::Unit::TestCase
  def test_splits\n    assert_equal %w[a b], Gateway.read('a;b')\n  end\nend\n`;
      const repos = [
        changed('acme/wire', WIRE, MANY, { date: date() }),
        changed(
          'acme/gateway',
          { ...GATEWAY, Gemfile: "gemspec\ngem 'colours', group: :test\n" },
          { ...reading('Wire.many(text)'), 'test/test_read.rb': check },
          { date: date() },
        ),
      ];

      const { notes, passingWith } = await setUp(repos, {
        LOCKSTEP_MIRROR_RUBYGEMS: await serveNothing(),
        LOCKSTEP_MIRROR_DEBIAN: mirror,
      });

      expect(await passingWith('gateway', 'wire')).toEqual(['gateway::test/test_read.rb::ReadTest > test_splits']);
      expect(await passingWith('gateway')).toEqual([]);
      expect(notes.join()).toMatch(/RubyGems cannot be reached, so its gems are those of Debian/);
      expect(notes.join()).toContain('an empty file stands in for colours, colours/all');
      expect(requests.filter((url) => url.endsWith('.deb'))).toEqual(['/ruby-marks.deb']);
    },
  );

  const run = (runner, text) =>
    runSupervised('a.rb', `ruby ${asset('ruby/run-tests.rb')} ${runner} a.rb`, { 'a.rb': text });

  test('in RSpec, a test that hangs or ends the process fails, and the others run under stable names', async () => {
    const report = await run(
      'rspec',
      `RSpec.configure { |config| config.fail_fast = true }
RSpec.describe 'a' do
  it('hangs') { sleep }
  it('crashes') { Process.kill(:KILL, Process.pid) }
  it('twice') { expect(1).to eq(2) }
  it('twice') {}
  it { expect(1).to eq(1) }
  xit('waits') {}
  context("at #{Object.new}") { before(:all) { raise 'no' }; it('is set up') {} }
end`,
    );
    expect(statuses(report)).toEqual({
      'a.rb::a > hangs': 'failed',
      'a.rb::a > crashes': 'failed',
      'a.rb::a > twice': 'failed',
      'a.rb::a > twice (2)': 'passed',
      'a.rb::a > example 5': 'passed',
      'a.rb::a > waits': 'skipped',
      'a.rb::a > at #<Object:0x*> > is set up': 'failed!',
    });
    expect(report.tests['s::a.rb::a > hangs'].message).toContain('timed out');
  });

  test.each([
    [
      'Minitest',
      "require 'minitest/autorun'\ndescribe('A') { it('exits') { exit!(0) }; it('fails') { flunk }; it('passes') {}; it('skips') { skip } }",
    ],
    [
      'test-unit',
      "require 'test/unit'\nclass A < Test::Unit::TestCase\n test('exits') { exit!(0) }; test('fails') { flunk }; test('passes') {}; test('skips') { omit }\nend",
    ],
  ])('in %s, a test that ends the process well has still failed', async (_, text) => {
    const found = Object.entries(statuses(await run('load', text)));
    expect(Object.fromEntries(found.map(([id, status]) => [/\w+$/.exec(id)[0], status]))).toEqual({
      exits: 'failed',
      fails: 'failed',
      passes: 'passed',
      skips: 'skipped',
    });
  });

  test('a file that does not load is reported with the cause', async () => {
    const report = await run('rspec', "require 'absent'");
    expect(statuses(report)).toEqual({ 'a.rb': 'failed!' });
    expect(report.tests['s::a.rb'].message).toContain('cannot load such file -- absent');
  });
});

test('a gemspec and its Gemfile are one package, whose lists and pins are read', () => {
  const [found] = packagesIn(
    new Map([
      ['a.gemspec', gemspec('app', 'add_runtime_dependency(%q<wire>, [">= 1.2", "< 2"])', '# add_dependency "no"')],
      [
        'Gemfile',
        "%w[core mocks].each do |lib|\n  gem lib\nend\ngem 'wire', git: 'https://x.test/wire', ref: 'abcdef1'\n",
      ],
    ]),
  );
  expect(found.dependencies).toEqual([
    { name: 'wire', constraint: '>= 1.2, < 2', scope: 'runtime', commit: 'abcdef1' },
    { name: 'core', constraint: '', scope: 'development' },
    { name: 'mocks', constraint: '', scope: 'development' },
  ]);
});

test('an extension is compiled in each cell, on the Ruby of its time', async () => {
  const before = { ...WIRE, 'ext/wire/extconf.rb': '' };
  const after = { ...MANY, 'test/test_wire.rb': 'class WireTest < Minitest::Test\nend\n' };
  const { manifest } = await planned([changed('acme/wire', before, after, { date: '2021-01-01T00:00:00Z' })]);
  expect(manifest.environment.image).toBe('ruby:2.7');
  expect(manifest.repos.wire.build).toContain('compile_extension wire/lib wire/ext/wire/extconf.rb');
});

test('an outline has owners, keywords and what is private', async () => {
  const text =
    'module A\n  class B\n    attr_reader :size\n    def put(key, ttl: 1) = C.send_it(key, ex: ttl)\n    private\n    def hide; end\n  end\nend\n';
  const { definitions, uses } = await outlineOf('a.rb', text);
  expect(definitions.slice(2)).toMatchObject([
    { name: 'size', kind: 'field', owner: 'B' },
    { name: 'put', public: true, parameters: [{ name: 'key' }, { name: 'ttl', optional: true, keywordOnly: true }] },
    { name: 'hide', public: false },
  ]);
  expect(uses).toContainEqual({
    name: 'send_it',
    receiver: 'C',
    line: 4,
    call: { arguments: ['key'], keywords: ['ex'], spread: false },
  });
});
