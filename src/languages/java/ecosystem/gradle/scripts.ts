import path from 'node:path/posix';
import { commandLine } from '../../../../common/shell-words.ts';
import type { Suite } from '../../../../instance/manifest.ts';
import { type RepoChange, TOOLS } from '../../../shared/ecosystem.ts';
import { inEveryState, writeText } from '../../../shared/manifest-states.ts';
import { filesIn, type Module, siblingsAtBase, textIn, withDependencies } from '../../../shared/modules.ts';
import { captured } from '../../../shared/protection.ts';
import { installProgram, installSupervisor } from '../../../shared/supervised.ts';
import { setupAsset } from '../../../shared/toolchain.ts';
import { type Target, TEST_SOURCE, testDependencies } from '../suites.ts';
import { GRADLE_FILE, usesGradle } from './manifest.ts';

export const HOME = `${TOOLS}/gradle`;
const STEPS = `. "${HOME}/steps.sh"`;

/** The call that chooses a test framework other than JUnit 4, in the project's script or the root's. */
function frameworkOf({ repo, dir }: Module, end: 'base' | 'head'): string | undefined {
  const scripts = [dir, ''].flatMap((each) =>
    ['build.gradle', 'build.gradle.kts'].map((name) => path.join(each, name)),
  );
  return /\buse(JUnitPlatform|TestNG)\b/.exec(scripts.map((file) => repo[end].text(file)).join('\n'))?.[0];
}

/** As init.gradle takes it. */
function described(module: Module, modules: readonly Module[]) {
  const { repo, name, before, dependencies } = module;
  const ofRepo = modules.filter((each) => each.repo === repo);
  const above = withDependencies(ofRepo, modules).filter((each) => each.repo !== repo);
  const isNamedAfterPart = module.dir === '' && ofRepo.some((each) => each !== module && each.name === name);
  const isMaven = !usesGradle(repo);
  const framework = isMaven ? undefined : frameworkOf(module, 'head');
  return {
    names: isNamedAfterPart ? [] : [...new Set([name, before?.name ?? name])],
    path: module.path,
    repository: repo.name,
    isMaven,
    siblings: [...new Set(above.map((each) => each.repo.name))],
    // For a plain build.
    dependencies: dependencies
      .map(({ name, constraint, scope }) => ({ notation: `${name}:${constraint}`, forTests: scope === 'development' }))
      .filter(({ notation }) => !notation.includes('$')),
    // Every cell gets what the hidden tests need of the change to a script.
    forTests: isMaven ? [] : testDependencies(module),
    newFramework: framework === frameworkOf(module, 'base') ? undefined : framework,
  };
}

function fetchCall(repo: RepoChange, built: readonly Module[]): string[] {
  const own = built.filter((module) => module.repo === repo);
  if (own.length === 0) return [];
  const kind = repo.head.files.some((file) => /(^|\/)src\/(main|test)\/.*\.(kt|groovy|scala)$/.test(file))
    ? 'mixed'
    : 'java';
  const call = `gradle_fetch "$1" ${commandLine([kind, repo.name, ...own.map((module) => module.path)])}`;
  return [own.some(({ before }) => before) ? `  ${call}` : `  [ "$1" = base ] || ${call}`];
}

/** `built` are the modules that are compiled, and `modules` those of every repository, whatever builds it. */
export function setupScript(own: readonly RepoChange[], built: readonly Module[], modules: readonly Module[]): string {
  const ofMaven = new Set(modules.flatMap(({ repo }) => (own.includes(repo) ? [] : repo.name)));
  return [
    `tools="${HOME}" sources="$downloads/gradle"`,
    'mkdir -p "$tools/bin" "$tools/home/init.d" "$sources"\ncommand -v gradle >"$tools/real"',
    writeText('"$tools/modules.json"', JSON.stringify(modules.map((module) => described(module, modules)))),
    writeText('"$tools/home/init.d/lockstep.gradle"', setupAsset('gradle/init.gradle')),
    writeText('"$tools/tasks.gradle"', setupAsset('gradle/tasks.gradle')),
    writeText('"$tools/steps.sh"', setupAsset('gradle/steps.sh')),
    writeText('"$sources/Lingering.java"', setupAsset('gradle/Lingering.java')),
    installProgram('"$tools/bin/gradle"', 'gradle/gradle.sh'),
    installSupervisor('$tools/bin'),
    `hash -r\n${STEPS}`,
    setupAsset('gradle/setup.sh'),
    ...[...ofMaven].map((name) => commandLine(['gradle_stand_in', name])),
    `download() {\n${own.flatMap((repo) => fetchCall(repo, built)).join('\n') || ':'}\n}`,
    inEveryState(own, (file) => GRADLE_FILE.test(file)),
  ].join('\n');
}

export function proofScript(changed: readonly Module[], modules: readonly Module[]): string {
  const hasSources = (module: Module): boolean =>
    filesIn(module, module.repo.base.files).some((file) => file.startsWith('src/'));
  const proofs = changed.filter(hasSources).flatMap((module) =>
    siblingsAtBase(module, modules)
      .filter(hasSources)
      .map((sibling) => commandLine(['gradle_prove', module.repo.name, sibling.repo.name])),
  );
  return proofs.length > 0 ? [STEPS, ...new Set(proofs)].join('\n') : '';
}

export function buildScript(repo: RepoChange, built: readonly Module[]): string {
  const paths = built.flatMap((module) => (module.repo === repo ? module.path : []));
  return paths.length > 0 ? `${STEPS}\n${commandLine(['gradle_in', repo.name, 'classes', ...paths])}` : '';
}

/** A file of Kotlin need not be named after its classes, nor lie in its package's folder. A name too many does no harm. */
function classesIn(module: Module, file: string): string[] {
  const byPath = file.replace(TEST_SOURCE, '$1');
  if (!file.endsWith('.kt')) return [byPath];
  const text = textIn(module, file);
  const folder = /^\uFEFF?[ \t]*package +([\w.`]+)/m.exec(text)?.[1]?.replaceAll('.', '/') ?? '';
  const declared = captured(text, /\b(?:class|object) +([\p{L}\d_]+|`[^`\n]+`)/gu);
  return [byPath, ...[path.basename(byPath), ...declared].map((name) => path.join(folder, name).replaceAll('`', ''))];
}

export function suiteOf({ module, files }: Target): Suite {
  const classes = new Set(files.flatMap((file) => classesIn(module, file)));
  const test = commandLine(['gradle_suite', module.repo.name, module.path, [...classes].join('\n')]);
  return { name: module.path, dir: module.repo.name, run: `${STEPS}\n${test}\n`, format: 'junit' };
}
