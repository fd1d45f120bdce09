import path from 'node:path/posix';
import { distinct } from '../../../../common/collections.ts';
import type { RepoChange } from '../../../shared/ecosystem.ts';
import { dirOf, looseToml, type Table, tableAt, textOf } from '../../../shared/loose.ts';
import type { Dependency, Package } from '../../../shared/package.ts';
import { captured } from '../../../shared/protection.ts';

// A build script is a program. This reads its usual forms, in Groovy and in Kotlin.

export const GRADLE_FILE = /(^|\/)((build|settings)\.gradle(\.kts)?|gradle\.properties|libs\.versions\.toml)$/;
const BUILD_SCRIPT = /(^|\/)build\.gradle(\.kts)?$/;
const DECLARATION =
  /(?:^|[{;])[ \t]*(api|implementation|compile|runtime|(?:compile|runtime)Only|test(?:Implementation|Compile|Runtime|(?:Compile|Runtime)Only))\b[ (]+([^;\n]*)/gm;
const ASSIGNMENT = /^[ \t]*(?:def |va[lr] |(?:project\.)?ext\.)?([\w.]+) *= *["']([^"'$\n]+)["']/gm;

const withoutComments = (text: string): string => text.replace(/^\uFEFF|^\s*\/\/.*|^\s*\/\*[\s\S]*?\*\//gm, '');

/** A repository that has both at its root is built by Maven. */
export function isGradleBuild(files: readonly string[]): boolean {
  return !files.includes('pom.xml') && files.some((file) => /^(build|settings)\.gradle(\.kts)?$/.test(file));
}

export const usesGradle = ({ head }: RepoChange): boolean => isGradleBuild(head.files);

/** A project need not have a script, and a folder with settings of its own is another build. */
function projectFolders(files: readonly string[], settings: string): string[] {
  const included = captured(settings, /\binclude\b[ (]*((?:\s*["'][\w:.-]+["'] *,?)+)/g)
    .flatMap((list) => captured(list, /["']:?([\w:.-]+)/g))
    .map((name) => name.replaceAll(':', '/'));
  const scripted = files.filter((file) => BUILD_SCRIPT.test(file)).map(dirOf);
  const others = ['buildSrc', ...files.filter((file) => /\/settings\.gradle(\.kts)?$/.test(file)).map(dirOf)];
  const own = scripted.filter((dir) => !others.some((other) => `${dir}/`.startsWith(`${other}/`)));
  return [...new Set([...own, ...included])];
}

/** The projects of the build at the repository's root. Either part of a name is empty where no script states it. */
export function gradlePackages(files: ReadonlyMap<string, string>): Package[] {
  const read = (name: string): string => withoutComments(files.get(name) ?? files.get(`${name}.kts`) ?? '');
  const catalog = looseToml(files.get('gradle/libs.versions.toml') ?? '');
  const root = read('build.gradle');
  const projects = projectFolders([...files.keys()], read('settings.gradle')).map((dir) => {
    const own = read(path.join(dir, 'build.gradle'));
    const values = valuesOf([read('gradle.properties'), read(path.join(dir, 'gradle.properties'))], [root, own]);
    const stated = (key: string, text: string): string[] =>
      captured(
        text,
        new RegExp(String.raw`(?:^|[{;])[ \t]*(?:project\.)?${key}(?:\.set)?[ =(]+["']([\w.+-]+)["']`, 'gm'),
      );
    const setting = (key: string): string | undefined => {
      const found = [...stated(key, own), ...stated(key, root), values.get(key), values.get(key.toUpperCase())];
      // A task has a group too, which is a plain word.
      return found.find((value) => value?.includes('.')) ?? found.find(Boolean);
    };
    const name = dir ? path.basename(dir) : stated(String.raw`rootProject\.name`, read('settings.gradle'))[0];
    const artifact = stated('(?:artifactId|archivesBaseName|archivesName)', own)[0] ?? name ?? '';
    const shared = dir ? (/\b(?:sub|all)projects\s*\{[\s\S]*/.exec(root)?.[0] ?? '') : '';
    return {
      dir,
      name: `${setting('group') ?? ''}:${artifact}`,
      version: setting('version'),
      values,
      text: own + shared,
    };
  });
  return projects.map(({ dir, name, version, values, text }) => {
    const declared = [...text.matchAll(DECLARATION)].flatMap(([, configuration = '', rest = '']): Dependency[] => {
      const inside = /\bproject\(\s*(?:path *[:=] *)?["']:?([\w:.-]+)/.exec(rest)?.[1]?.replaceAll(':', '/');
      const sibling = inside && projects.find((other) => other.dir === inside)?.name;
      const notation = sibling || (ofKotlin(rest) ?? fromCatalog(rest, catalog) ?? written(rest, values));
      const [group, artifact, constraint = ''] = notation?.split(':') ?? [];
      const scope = configuration.startsWith('test') ? 'development' : 'runtime';
      return artifact ? [{ name: `${group}:${artifact}`, constraint, scope }] : [];
    });
    return { ecosystem: 'maven', name, version, dir, dependencies: distinct(declared, (each) => each.name) };
  });
}

function valuesOf(properties: readonly string[], scripts: readonly string[]): Map<string, string> {
  const pairs = [
    ...properties.flatMap((text) => [...text.matchAll(/^([\w.]+) *= *(\S+)/gm)]),
    ...scripts.flatMap((text) => [...text.matchAll(ASSIGNMENT)]),
  ];
  return new Map(pairs.map(([, key = '', value = '']) => [key, value]));
}

/** As GROUP:ARTIFACT:VERSION, from one string or from three named ones. */
function written(text: string, values: ReadonlyMap<string, string>): string | undefined {
  const named = ['group', 'name', 'version'].map((key) => new RegExp(`\\b${key} *[:=] *["']([^"']+)`).exec(text)?.[1]);
  const notation = named[0] && named[1] ? named.join(':') : /["']([\w.-]+:[\w.-]+(?::[^"']*)?)["']/.exec(text)?.[1];
  return notation?.replace(/\$\{?(?:project\.)?(\w+)\}?/g, (whole, key: string) => values.get(key) ?? whole);
}

/** Kotlin's plugin gives it its own version. */
function ofKotlin(text: string): string | undefined {
  const name = /^kotlin\("([\w-]+)"/.exec(text)?.[1];
  return name && `org.jetbrains.kotlin:kotlin-${name}`;
}

function fromCatalog(text: string, catalog: Table): string | undefined {
  const alias = /\blibs\.([\w.]+)/.exec(text)?.[1];
  const [, entry] =
    Object.entries(tableAt(catalog, 'libraries')).find(([key]) => key.replace(/[-_]/g, '.') === alias) ?? [];
  if (typeof entry === 'string' || entry === undefined) return entry;
  const { module, group, name, version } = tableAt(entry);
  const referred = tableAt(catalog, 'versions')[textOf(tableAt(version).ref) ?? ''];
  return `${textOf(module) ?? `${textOf(group)}:${textOf(name)}`}:${textOf(version) ?? textOf(referred) ?? ''}`;
}
