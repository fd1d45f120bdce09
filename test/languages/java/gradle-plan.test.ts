import { expect, test } from 'vitest';
import { packagesIn } from '../../../src/languages/index.ts';
import { changed, inferred, planned } from '../../build/support.ts';
import { junit, NEEDS, script, wire } from './gradle-projects.ts';

const A_TEST = { 'src/test/java/acme/ATest.java': junit('ATest', { holds: '' }) };
const modulesIn = ({ setup }) => JSON.parse(/^\[\{"names".*/m.exec(setup)[0]);

test('projects and dependencies are read from scripts, properties and the catalogue', () => {
  const files = {
    'settings.gradle.kts': 'rootProject.name = "all"\ninclude("core", "app")',
    'gradle.properties': 'group=test.acme\r\nversion=2.0\r\nmarksVersion=1.1\r\n',
    'gradle/libs.versions.toml':
      '[versions]\nwire = "1.2"\n[libraries]\nacme-wire = { module = "test.acme:wire", version.ref = "wire" }',
    'core/build.gradle':
      "dependencies {\n  // api 'no:no:1'\n  testCompile group: 'junit', name: 'junit', version: '4.12'\n}\ntask a { group = 'build' }",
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
    changed('acme/gateway', { 'pom.xml': pom }, A_TEST),
  ]);
  expect(reason).toContain("Maven builds gateway, and cannot load Gradle's wire");
});

test('a project needs no script, and a folder with settings of its own is none', () => {
  const files = {
    'settings.gradle': "include ':core',\n  'kit:marks'\nincludeBuild 'logic'",
    'build.gradle': "subprojects { group = 'test.acme'; dependencies { api 'test.acme:wire:1.0' } }",
    'logic/settings.gradle': '',
    'logic/plugin/build.gradle': '',
  };
  const found = packagesIn(new Map(Object.entries(files)));
  expect(found.map(({ dir, name, dependencies }) => [dir, name, dependencies[0]?.name]).slice(1)).toEqual([
    ['core', 'test.acme:core', 'test.acme:wire'],
    ['kit/marks', 'test.acme:marks', 'test.acme:wire'],
  ]);
});

test.each([
  ['no name', { 'build.gradle': script("group = 'test.acme'") }],
  ['no group', { 'build.gradle': script(), 'settings.gradle': "rootProject.name = 'wire'" }],
  ['neither', { 'build.gradle': script() }],
])('a library whose scripts state %s is built before its consumer, and linked', async (_, scripts) => {
  const { manifest } = await planned([
    changed('acme/gateway', { 'build.gradle': script(NEEDS), ...wire('') }, { ...wire('!'), ...A_TEST }),
    changed('acme/wire', { ...scripts, ...wire(',') }, wire(';')),
  ]);
  expect(Object.keys(manifest.repos)).toEqual(['wire', 'gateway']);
  expect(manifest.repos.gateway.standalone).toBeFalsy();
  expect(manifest.repos.wire.build).toContain('gradle_in wire classes wire');
  expect(manifest.environment.setup).toContain('\ngradle_prove gateway wire\n');
});

test('projects of one name in two repositories are not taken for each other', async () => {
  const files = {
    'settings.gradle': "include 'core', 'app'",
    'app/build.gradle': script("dependencies { api project(':core') }"),
  };
  const after = { 'core/src/main/java/A.java': '', 'app/src/test/java/acme/ATest.java': junit('ATest', { holds: '' }) };
  const { manifest } = await planned([changed('acme/one', files, after), changed('acme/two', files, after)]);
  expect(modulesIn(manifest.environment).flatMap(({ siblings }) => siblings)).toEqual([]);
});

test('every cell gets the libraries and the framework that a change adds for its tests', async () => {
  const added = `dependencies {
    testImplementation platform('org.junit:junit-bom:5.10.2')
    testImplementation 'org.junit.jupiter:junit-jupiter'
    testImplementation(kotlin("test"))
  }
  java { toolchain { languageVersion = JavaLanguageVersion.of(21) } }
  test { useJUnitPlatform() }`;
  const after = { 'build.gradle': script(added), ...A_TEST, 'src/slowTest/java/BTest.java': junit('BTest', {}) };
  const options = { date: '2024-01-01T00:00:00Z' };
  const { environment, notes } = await inferred(changed('acme/wire', { 'build.gradle': script() }, after, options));
  expect(modulesIn(environment)[0]).toMatchObject({
    forTests: ['org.junit:junit-bom:5.10.2', 'org.junit.jupiter:junit-jupiter:', 'org.jetbrains.kotlin:kotlin-test:'],
    newFramework: 'useJUnitPlatform',
  });
  expect(environment.image).toBe('gradle:8-jdk21');
  expect(notes.join()).toContain('may leave out src/slowTest/java/BTest.java');
});
