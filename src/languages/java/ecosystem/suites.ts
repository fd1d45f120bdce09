import path from 'node:path/posix';
import type { Change } from '../../shared/ecosystem.ts';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';

const MAX_RELATED = 8;
export const TEST_SOURCE = /^src\/test[^/]*\/(?:java|kotlin|groovy|scala)\/(.+)\.(?:java|kt|groovy|scala)$/;
export const SOURCE = /\.(java|kt|groovy|scala)$|^src\/main\//;

/** A changed module, and the files of the test classes that are run there. */
export interface Target {
  module: Module;
  files: string[];
}

function classOf(file: string): string {
  return path.basename(file).replace(/\..*/, '');
}

/** Integration tests, which Failsafe runs against a package, are left out, unless there is a server for them. */
function isTestClass(module: Module, file: string): boolean {
  const text = textIn(module, file);
  const isAbstract = new RegExp(String.raw`\babstract\s+class\s+${classOf(file).replace(/\W/g, '.')}\b`).test(text);
  const isNamed = /^Test|(Tests?|TestCase|Spec)$/.test(classOf(file));
  const hasTests = /@(\w+\.)*\w*Test\b|\bvoid\s+test\w*\s*\(\s*\)/.test(text);
  return (
    TEST_SOURCE.test(file) &&
    !isAbstract &&
    (module.repo.isClient || !/IT(Case)?$/.test(classOf(file))) &&
    (hasTests || (isNamed && /\bextends\b|\b(class|object) (\w+|`.+`)(\(\))? *:/.test(text)))
  );
}

/** The changed test classes, the namesakes of changed classes, and a few that mention what changed. */
export function testFilesOf(module: Module, changed: readonly Module[], which: Change['tests']): string[] {
  const all = filesIn(module, module.repo.head.files).filter((file) => isTestClass(module, file));
  const tests = filesIn(module, module.repo.tests);
  const sources = changed.flatMap((each) => filesIn(each, each.repo.solution).filter((file) => SOURCE.test(file)));
  const mentioning = (files: readonly string[]): string[] => {
    const names = new Set(files.map(classOf));
    const mentions = (file: string): boolean =>
      (textIn(module, file).match(/[\w-]+/g) ?? []).some((word) => names.has(word));
    return names.size === 0 ? [] : all.filter(mentions);
  };
  const related = new Set([
    ...all.filter((file) => sources.some((source) => classOf(source) === classOf(file).replace(/^Test|Tests?$/, ''))),
    ...mentioning(tests.filter((file) => !all.includes(file))),
    ...mentioning(sources),
  ]);
  const isEnough = module.repo.isClient && tests.every((file) => all.includes(file)) && tests.length > 0;
  const near = [...related].filter((file) => !tests.includes(file)).slice(0, isEnough ? 0 : MAX_RELATED);
  const chosen = all.filter((file) => which === 'all' || tests.includes(file) || near.includes(file));
  return chosen.length > 0 ? chosen : all.slice(0, MAX_RELATED);
}

/**
 * What the change adds or moves in the test scope, as GROUP:ARTIFACT:VERSION. Every cell gets it: the POM is part of
 * the solution, and nobody could know that the hidden tests need these.
 */
export function testDependencies(module: Module): string[] {
  const before = new Map(module.before?.dependencies.map(({ name, constraint }) => [name, constraint]));
  return module.dependencies
    .filter(({ name, constraint, scope }) => scope === 'development' && before.get(name) !== constraint)
    .map(({ name, constraint }) => `${name}:${constraint.includes('${') ? '' : constraint}`);
}
