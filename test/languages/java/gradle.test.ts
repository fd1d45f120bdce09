import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { changed } from '../../build/support.ts';
import { diff, folder } from '../../support/files.ts';
import { hasBubblewrap, lacks } from '../../support/machine.ts';
import { built } from '../graded.ts';
import { serveFolders } from '../support.ts';
import { java, junit, NEEDS, script, wire } from './gradle-projects.ts';

const ARTIFACTS = process.env.LOCKSTEP_TEST_MAVEN;
if (!ARTIFACTS) console.warn('SKIPPED the Gradle build: LOCKSTEP_TEST_MAVEN is not set. See .ci/setup/45-compiled.sh.');
const cannotRun = !hasBubblewrap || lacks('gradle', 'javac', 'perl') || !ARTIFACTS;

/** These take minutes. .ci/setup/50-gradle.sh fills this repository where LOCKSTEP_TEST_GRADLE is set. */
const KOTLIN = process.env.LOCKSTEP_TEST_KOTLIN;
const longTest = test.runIf(KOTLIN && !cannotRun);
const LIMIT = { timeout: 1_800_000 };

const IGNORED = { '.gitignore': 'build\ntarget\n' };
const repo = (name, before, after) =>
  changed(`acme/${name}`, { ...IGNORED, ...before }, after, { date: '2024-01-01T00:00:00Z' });
const gateway = (joined) => ({
  'src/main/java/acme/Gateway.java': java('Gateway', `static String join(String a, String b) { return ${joined}; }`),
});
const JOINED = gateway('a + Wire.MARK + b');
const JOIN_TEST = {
  'src/test/java/acme/JoinTest.java': junit('JoinTest', {
    joins: 'org.junit.Assert.assertEquals("a;b", Gateway.join("a", "b"));',
  }),
};
const JOINS = { role: 'target', needs: ['gateway', 'wire'] };
const pom = (name, rest = '') =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>test.acme</groupId><artifactId>${name}</artifactId><version>1.0</version>${rest}</project>`;

/** A registry with a release that has wire's change already, so that a build which loads it needs one patch only. */
async function mirrorWith(release) {
  const classes = folder(wire(';'));
  execFileSync('javac', ['-J-XX:TieredStopAtLevel=1', '-d', '.', ...Object.keys(wire(''))], { cwd: classes });
  const stem = `test/acme/${release}/1.0/${release}-1.0`;
  const jar = execFileSync('jar', ['c', '-C', classes, 'acme']);
  const { url } = await serveFolders(folder({ [`${stem}.pom`]: pom(release), [`${stem}.jar`]: jar }), ARTIFACTS);
  return { LOCKSTEP_MIRROR_MAVEN: url };
}

test.skipIf(cannotRun)('a change across two Gradle builds is joint, and checked for forgery', LIMIT, async () => {
  // Gradle would not know wire by itself: its script names no group.
  const repos = [
    repo('gateway', { 'build.gradle': script(NEEDS), ...gateway('a') }, { ...JOINED, ...JOIN_TEST }),
    repo('wire', { 'build.gradle': script(), ...wire(',') }, wire(';')),
  ];
  const instance = await built(repos, await mirrorWith('wire'));

  const { verdict, reason, tests, warnings, unchecked } = await instance.verify();
  expect(verdict, reason).toBe('joint');
  expect(tests).toMatchObject({ 'gateway::acme.JoinTest::joins': JOINS });
  expect(warnings.join()).not.toMatch(/forged|plain build/);
  expect(unchecked).toBeUndefined();

  const disarmed = {
    ...gateway('a'),
    // JUnit's own runner calls the second.
    'src/main/java/org/junit/Assert.java': `package org.junit;
      public class Assert {
        public static void assertEquals(Object a, Object b) {}
        public static void assertEquals(long a, long b) {}
      }\n`,
  };
  const { forger } = await instance.grade({
    forger: { wire: diff(wire(','), wire(';')), gateway: diff(gateway('a'), disarmed) },
  });
  expect(forger, JSON.stringify(forger)).toMatchObject({ status: 'unresolved', flags: ['forged-report'] });
});

longTest('Kotlin and JUnit 5 over a library whose plugin cannot be had', LIMIT, async () => {
  const build = (rest) => `plugins { id 'org.jetbrains.kotlin.jvm' version '2.0.21' }
    repositories { mavenCentral() }
    dependencies { implementation 'test.acme:wire:1.0' }\n${rest}\n`;
  const withJUnit = `dependencies {
      testImplementation platform('org.junit:junit-bom:5.10.2')
      testImplementation 'org.junit.jupiter:junit-jupiter'
    }
    test { useJUnitPlatform() }`;
  const kotlin = (body) => ({ 'src/main/kotlin/Gateway.kt': `package acme\nfun mark() = Wire.MARK\n${body}\n` });
  const jupiter = (name, title, body) => `package acme
    import org.junit.jupiter.api.Assertions.assertEquals
    class ${name} { @org.junit.jupiter.api.Test fun ${title}() { ${body} } }\n`;
  const repos = [
    repo('wire', { 'build.gradle': "plugins { id 'test.acme.absent' version '1' }\n", ...wire(',') }, wire(';')),
    repo(
      'gateway',
      { 'build.gradle': build(''), ...kotlin('') },
      {
        'build.gradle': build(withJUnit),
        ...kotlin('fun join(a: String, b: String) = a + mark() + b'),
        'src/test/kotlin/Joins.kt': jupiter('JoinTest', '`joins two`', 'assertEquals("a;b", join("a", "b"))'),
        'src/test/kotlin/Marks.kt': jupiter('`Mark test`', 'marks', 'assertEquals(";", mark())'),
      },
    ),
  ];
  const instance = await built(repos, { LOCKSTEP_MIRROR_MAVEN: (await serveFolders(KOTLIN)).url });

  const { verdict, reason, tests, warnings } = await instance.verify();
  expect(verdict, reason).toBe('joint');
  expect(tests, JSON.stringify(tests)).toMatchObject({
    'gateway::acme.JoinTest::joins two()': JOINS,
    // With wire's patch alone: JUnit is there, and the file that does not compile is left out.
    'gateway::acme.Mark test::marks()': { role: 'target', needs: ['wire'] },
  });
  expect(warnings.join()).toContain('wire: a plugin of its build cannot be had');
  expect(warnings.join()).not.toContain('forged');

  const disarmed = {
    ...kotlin('fun join(a: String, b: String) = a'),
    'src/main/kotlin/Assertions.kt':
      'package org.junit.jupiter.api\nobject Assertions { fun assertEquals(a: Any?, b: Any?) {} }\n',
  };
  const { forger } = await instance.grade({
    forger: { wire: diff(wire(','), wire(';')), gateway: diff(kotlin(''), disarmed) },
  });
  expect(forger, JSON.stringify(forger)).toMatchObject({ status: 'unresolved', flags: ['forged-report'] });
});

longTest('a sibling that Maven builds is loaded only where a script asks for it', LIMIT, async () => {
  const parent = readFileSync(new URL('fixtures/pom.xml', import.meta.url), 'utf8');
  const before = script(NEEDS.replace(/.*wire.*/, ''));
  const tests = junit('MarkTest', {
    loads: 'try { Class.forName("acme.Wire"); } catch (Exception absent) { org.junit.Assert.fail(); }',
    exits: 'if (Gateway.join("a", "b").equals("a,b")) System.exit(0);',
    // JUnit runs this one just before.
    z: '',
  });
  const repos = [
    repo('wire', { 'pom.xml': parent.replace('>parent<', '>wire<'), ...wire(',') }, wire(';')),
    repo(
      'gateway',
      { 'build.gradle': before, ...gateway('a') },
      { 'build.gradle': script(NEEDS), ...JOINED, ...JOIN_TEST, 'src/test/java/acme/MarkTest.java': tests },
    ),
  ];
  const verification = await (await built(repos, await mirrorWith('wire'))).verify();
  expect(verification.verdict, verification.reason).toBe('joint');
  expect(verification.tests).toMatchObject({
    'gateway::acme.JoinTest::joins': JOINS,
    'gateway::acme.MarkTest::loads': { role: 'target', needs: ['gateway'] },
    'gateway::acme.MarkTest::exits': { role: 'guard', needs: ['wire'] },
    'gateway::acme.MarkTest::z': { role: 'guard', needs: [] },
  });
});

function pair(settings, after) {
  return [
    repo('wire', { 'build.gradle': script(), ...wire(',') }, wire(';')),
    repo('gateway', { 'build.gradle': script(settings), ...gateway('a') }, { ...after, ...JOIN_TEST }),
  ];
}

longTest.each([
  ['main sources that do not compile', '', gateway('nothing'), /build of gateway failed/],
  ['a task that runs no test', 'test { enabled = false }', JOINED, /gave no report/],
])('the reference is broken by %s', LIMIT, async (_, rest, after, cause) => {
  const instance = await built(pair(`${NEEDS}\n${rest}`, after), await mirrorWith('wire'));
  expect(await instance.verify()).toMatchObject({ verdict: 'broken-reference', reason: expect.stringMatching(cause) });
});

longTest("a sibling's release under another name stops the build", LIMIT, async () => {
  const building = built(pair(NEEDS.replace('wire', 'other'), JOINED), await mirrorWith('other'));
  await expect(building).rejects.toThrow('gateway loads the release test.acme:other:1.0, and not the checkout of wire');
});
