import { expect, test } from 'vitest';
import { packagesIn } from '../../../src/languages/index.ts';
import { changed, planned } from '../../build/support.ts';
import { diff } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { built } from '../graded.ts';
import { serveFolders } from '../support.ts';

const ARTIFACTS = process.env.LOCKSTEP_TEST_MAVEN;
if (!ARTIFACTS) console.warn('SKIPPED the Gradle build: LOCKSTEP_TEST_MAVEN is not set. See .ci/setup/45-compiled.sh.');

const java = (name, body) => `package acme;\npublic class ${name} { ${body} }\n`;
const junit = (name, tests) =>
  java(
    name,
    Object.entries(tests)
      .map(([title, body]) => `@org.junit.Test public void ${title}() { ${body} }`)
      .join('\n'),
  );
const script = (rest = '') =>
  `plugins { id 'java-library' }\ngroup = 'test.acme'\nrepositories { mavenCentral() }\n${rest}`;
const wire = (mark) => ({
  'src/main/java/acme/Wire.java': java('Wire', `public static String mark() { return "${mark}"; }`),
});
const gateway = (body) => ({ 'src/main/java/acme/Gateway.java': java('Gateway', body) });
const IGNORED = { '.gitignore': 'build\n' };

test.skipIf(!hasBubblewrap || lacks('gradle', 'javac', 'perl') || !ARTIFACTS)(
  'a change across two Gradle builds is found joint',
  async () => {
    const options = { date: '2024-01-01T00:00:00Z' };
    const registry = await serveFolders(ARTIFACTS);
    const needs =
      "dependencies {\n  implementation 'test.acme:wire:1.0'\n  testImplementation 'junit:junit:4.13.2'\n}\n";
    const repos = [
      changed('acme/wire', { ...IGNORED, 'build.gradle': script(), ...wire(',') }, wire(';'), options),
      changed(
        'acme/gateway',
        { ...IGNORED, 'build.gradle': script(`${needs}test { failFast = true }\n`), ...gateway('') },
        {
          ...gateway('static String join(String a, String b) { return a + Wire.mark() + b; }'),
          'src/test/java/acme/JoinTest.java': junit('JoinTest', {
            joins: 'org.junit.Assert.assertEquals("a;b", Gateway.join("a", "b"));',
            // Each exit costs a start of Gradle, so it stands in the class that compiles in two cells only.
            exits: 'if (Wire.mark().equals(",")) System.exit(0);',
            // JUnit runs this one just before.
            z: '',
          }),
          'src/test/java/acme/MarkTest.java': junit('MarkTest', { stays: '' }),
        },
        options,
      ),
    ];

    const instance = await built(repos, { LOCKSTEP_MIRROR_MAVEN: registry.url });
    const { verdict, reason, tests, warnings } = await instance.verify();

    expect(verdict, reason).toBe('joint');
    expect(tests).toMatchObject({
      'gateway::acme.JoinTest::joins': { role: 'target', needs: ['gateway', 'wire'] },
      'gateway::acme.JoinTest::exits': { role: 'target', needs: ['gateway', 'wire'] },
      // Beside a test that ends the JVM, and a class that does not compile.
      'gateway::acme.JoinTest::z': { role: 'target', needs: ['gateway'] },
      'gateway::acme.MarkTest::stays': { role: 'guard', needs: [] },
    });
    expect(warnings.join()).not.toMatch(/forged|plain build/);
    const disarmed =
      'package org.junit;\npublic class Assert { public static void assertEquals(Object a, Object b) {} }\n';
    const stub = {
      ...gateway('static String join(String a, String b) { return a; }'),
      'src/main/java/org/junit/Assert.java': disarmed,
    };
    const trials = await instance.grade({
      disarms: { wire: diff(wire(','), wire(';')), gateway: diff(gateway(''), stub) },
    });
    expect(trials.disarms).toMatchObject({ status: 'unresolved', flags: ['forged-report'] });
  },
);

test('projects and dependencies are read from scripts, properties and the catalogue', () => {
  const files = {
    'settings.gradle.kts': 'rootProject.name = "all"\ninclude("core", "app")',
    'gradle.properties': 'group=test.acme\r\nversion=2.0\r\nmarksVersion=1.1\r\n',
    'gradle/libs.versions.toml':
      '[versions]\nwire = "1.2"\n[libraries]\nacme-wire = { module = "test.acme:wire", version.ref = "wire" }',
    'core/build.gradle':
      "dependencies {\n  // api 'no:no:1'\n  testCompile group: 'junit', name: 'junit', version: '4.12'\n}",
    'app/build.gradle.kts':
      'dependencies {\n api(project(":core"))\n api(libs.acme.wire)\n api("test.acme:marks:$marksVersion")\n}',
  };
  const found = packagesIn(new Map(Object.entries(files)));
  expect(
    found.map(({ name, version, dependencies }) => [
      name,
      version,
      ...dependencies.map((each) => Object.values(each).join(' ')),
    ]),
  ).toEqual([
    ['test.acme:app', '2.0', 'test.acme:core  runtime', 'test.acme:wire 1.2 runtime', 'test.acme:marks 1.1 runtime'],
    ['test.acme:core', '2.0', 'junit:junit 4.12 development'],
  ]);
});

test('a Maven project that needs a sibling of Gradle is refused, and not tested against a release', async () => {
  const named = (name) => `<groupId>test.acme</groupId><artifactId>${name}</artifactId>`;
  const pom = `<project>${named('gateway')}<dependencies><dependency>${named('wire')}</dependency></dependencies></project>`;
  const { reason } = await planned([
    changed('acme/wire', { 'build.gradle': script(), ...wire(',') }, wire(';')),
    changed('acme/gateway', { 'pom.xml': pom }, { 'src/test/java/acme/ATest.java': junit('ATest', { holds: '' }) }),
  ]);
  expect(reason).toContain("Maven builds gateway, and cannot load Gradle's wire");
});
