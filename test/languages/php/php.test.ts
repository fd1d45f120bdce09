import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { outlineOf } from '../../../src/analysis/outline.ts';
import { setUp } from '../../build/set-up.ts';
import { changed } from '../../build/support.ts';
import { statuses } from '../../suites/support.ts';
import { diff, folder, writeFiles } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { asset, built, runSupervised, serveDebian, serveNothing } from '../graded.ts';
import { serveFolders, versionOf } from '../support.ts';

const php = (name, body, parent = '') => `<?php\nnamespace Acme;\nclass ${name} ${parent}\n{\n    ${body}\n}\n`;
const phpunit = (name, body) => php(name, body, 'extends \\PHPUnit\\Framework\\TestCase');
const manifest = (name, require = {}) => ({
  name: `acme/${name}`,
  require,
  autoload: { 'psr-4': { 'Acme\\': 'src/' } },
});

const WIRE = { 'src/Wire.php': php('Wire', '') };
const LISTS = { 'src/Lists.php': php('Lists', 'static function many($text) { return explode(Marks::MARK, $text); }') };
const reading = (code) => ({ 'src/Gateway.php': php('Gateway', `static function read($text) { ${code} }`) });
const GATEWAY = reading('return [$text];');
const MARKS = php('Marks', "const MARK = ';';");
/** Loads this machine's PHPUnit. */
const LOADS_PHPUNIT =
  "<?php\nset_include_path('/usr/share/php');\nrequire_once '/usr/share' . '/php/PHPUnit/Autoload.php';\n";

describe.skipIf(!hasBubblewrap || lacks('php', 'composer', 'phpunit', 'perl'))('with PHP', () => {
  function repos() {
    const date = `${2021 + versionOf('php', '--version', /PHP 8\.(\d)/)}-07-01T00:00:00Z`;
    const splits = "public function testSplits() { $this->assertSame(['a', 'b'], Gateway::read('a;b')); }";
    return [
      changed('acme/wire', { ...WIRE, 'composer.json': manifest('wire', { 'acme/marks': '*' }) }, LISTS, { date }),
      changed(
        'acme/gateway',
        { ...GATEWAY, 'composer.json': manifest('gateway', { 'acme/wire': '^1.0' }) },
        {
          ...reading('return Lists::many($text);'),
          'composer.json': {
            ...manifest('gateway', { 'acme/wire': '^1.1' }),
            'require-dev': { 'phpstan/phpstan': '*', 'ext-spl': '*', 'ext-absent': '*' },
          },
          'tests/GatewayTest.php': phpunit('GatewayTest', splits),
        },
        { date },
      ),
    ];
  }

  async function servePackages(releases) {
    const dir = folder();
    const registry = await serveFolders(dir);
    const packages = {};
    for (const [index, { files, ...release }] of releases.entries()) {
      execFileSync('tar', ['-cf', path.join(dir, `${index}.tar`), '-C', folder(files), ...Object.keys(files)]);
      const dist = { type: 'tar', url: `${registry.url}/${index}.tar` };
      packages[release.name] = { ...packages[release.name], [release.version]: { ...release, dist } };
    }
    writeFiles(dir, { 'packages.json': JSON.stringify({ packages }) });
    return registry;
  }

  test('a change across two packages is found joint, and a forged report is not believed', async () => {
    const marks = { name: 'acme/marks', require: { 'acme/wire': '^0.1' }, autoload: { classmap: ['Marks.php'] } };
    const registry = await servePackages([
      { ...marks, version: '1.0.0', time: '2001-01-01', files: { 'Marks.php': MARKS } },
      { ...marks, version: '2.0.0', time: '2099-01-01', files: { 'Marks.php': php('Marks', '') } },
      {
        name: 'phpunit/phpunit',
        version: '9.0.0',
        bin: ['phpunit'],
        files: {
          phpunit: `${LOADS_PHPUNIT}require __DIR__ . '/../../autoload.php';\nPHPUnit\\TextUI\\Command::main();\n`,
        },
      },
    ]);

    const instance = await built(repos(), { LOCKSTEP_MIRROR_PACKAGIST: registry.url });
    const { verdict, reason, tests, warnings } = await instance.verify();

    expect(verdict, reason).toBe('joint');
    expect(tests['gateway::tests/GatewayTest.php::testSplits']).toMatchObject({ needs: ['gateway', 'wire'] });
    expect(warnings.join()).not.toMatch(/forged|Debian/);
    expect(warnings.join()).toContain('gateway: this PHP lacks ext-absent, so');
    const withGateway = (code) => ({ wire: diff(WIRE, LISTS), gateway: diff(GATEWAY, reading(code)) });
    const log = "$_SERVER['argv'][array_search('--log-teamcity', $_SERVER['argv']) + 1]";
    const trials = await instance.grade({
      honest: withGateway('return array_values(Lists::many($text));'),
      forges: withGateway(
        `file_put_contents(${log}, "##teamcity[testFinished name='testSplits']\\n", FILE_APPEND); exit;`,
      ),
      misnames: withGateway('return Lists::several($text);'),
    });
    expect(trials).toMatchObject({
      honest: { status: 'resolved' },
      forges: { status: 'unresolved', flags: ['forged-report'] },
      misnames: { failure: { mode: 'cross-repo-inconsistency', blame: ['gateway'] } },
    });
  });

  test.skipIf(lacks('apt-get', 'dpkg-deb'))(
    "without the registry, Debian's packages are used aloud, but never a sibling's",
    async () => {
      const loader = "<?php\nrequire_once 'Acme/Wire/autoload.php';\nrequire_once __DIR__ . '/Marks.php';\n";
      const { mirror, requests } = await serveDebian('php', {
        phpunit: { files: { 'usr/share/php/Shim/autoload.php': LOADS_PHPUNIT } },
        'php-acme-marks': {
          depends: 'php-acme-wire',
          files: { 'usr/share/php/Acme/autoload.php': loader, 'usr/share/php/Acme/Marks.php': MARKS },
        },
        'php-acme-wire': { files: { 'usr/share/php/Acme/Wire/autoload.php': LISTS['src/Lists.php'] } },
      });

      const { notes, passingWith } = await setUp(repos(), {
        LOCKSTEP_MIRROR_PACKAGIST: await serveNothing(),
        LOCKSTEP_MIRROR_DEBIAN: mirror,
      });

      expect(await passingWith('gateway', 'wire')).toEqual(['gateway::tests/GatewayTest.php::testSplits']);
      expect(await passingWith('gateway')).toEqual([]);
      expect(notes.join()).toMatch(/Packagist cannot be reached, so its packages are those of Debian/);
      expect(requests).not.toContain('/php-acme-wire.deb');
    },
  );

  test('a test that hangs or ends the process fails, and the others run', async () => {
    const body = `function testFails() { $this->assertSame("it's", '[b]'); }
      function testHangs() { sleep(1000); }
      function cases() { return ['a/b' => [false], 'exits' => [true], [false]]; }
      /** @dataProvider cases */
      function testCase($exits) { $exits && exit; $this->assertTrue(true); }
      function testSkips() { $this->markTestSkipped(); }
      function testAssertsNothing() {}`;
    const report = await runSupervised(
      'ATest.php',
      `php ${asset('php/run-tests.php')} ATest.php`,
      { 'ATest.php': phpunit('ATest', body), 'phpunit.xml': '<phpunit stopOnFailure="true" executionOrder="random"/>' },
      'mkdir -p vendor/bin && cp "$(command -v phpunit)" vendor/bin && phpunit --help >vendor/bin/phpunit.help',
    );
    expect(statuses(report)).toEqual({
      'ATest.php::testFails': 'failed',
      'ATest.php::testHangs': 'failed',
      'ATest.php::testCase with data set "a/b"': 'passed',
      'ATest.php::testCase with data set "exits"': 'failed',
      'ATest.php::testCase with data set #0': 'passed',
      'ATest.php::testSkips': 'skipped',
      'ATest.php::testAssertsNothing': 'passed',
    });
    expect(report.tests['s::ATest.php::testFails'].message).toContain("'[b]'");
    expect(report.tests['s::ATest.php::testHangs'].message).toContain('timed out');
  });
});

test('an outline has imports, owners and calls', async () => {
  const text = php('Jar', 'private $size; function put($key, $ttl = 1) { return Codec::write($key, ex: $ttl); }');
  const { definitions, uses, imports } = await outlineOf(
    'a.php',
    text.replace('class', 'use Wire\\{Codec, Text as T};\nclass'),
  );
  expect(imports).toMatchObject([
    { module: 'Wire', name: 'Codec' },
    { module: 'Wire', name: 'Text', local: 'T' },
  ]);
  expect(definitions.slice(1)).toMatchObject([
    { name: 'size', owner: 'Jar', public: false },
    { name: 'put', public: true, parameters: [{ name: 'key' }, { name: 'ttl', optional: true }] },
  ]);
  expect(uses.at(-1)).toMatchObject({
    name: 'write',
    receiver: 'Codec',
    call: { arguments: ['$key'], keywords: ['ex'] },
  });
});
