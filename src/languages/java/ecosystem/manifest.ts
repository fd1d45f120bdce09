import { XMLParser } from 'fast-xml-parser';
import { isForeign } from '../../shared/file-rules.ts';
import { dirOf, parseOrEmpty, type Table, tableAt, textOf } from '../../shared/loose.ts';
import type { Dependency, ManifestReader, Package } from '../../shared/package.ts';
import { GRADLE_FILE, gradlePackages, isGradleBuild } from './gradle/manifest.ts';

const MAX_PROPERTY_DEPTH = 8;

const parser = new XMLParser({ parseTagValue: false, isArray: (name) => name === 'dependency' });

/** Gradle's packages are Maven's too: either can depend on the other's. */
export const mavenManifests: ManifestReader = {
  name: 'maven',
  isManifest: (path) =>
    (/(^|\/)pom\.xml$/.test(path) || GRADLE_FILE.test(path)) &&
    !isForeign(path) &&
    !/(^|\/)src\/(test|it)\//.test(path),
  packages(manifests) {
    if (isGradleBuild([...manifests.keys()])) return gradlePackages(manifests);
    const poms = [...manifests]
      .filter(([path]) => path.endsWith('pom.xml'))
      .map(([path, text]) => ({ path, pom: tableAt(parseOrEmpty(parser.parse.bind(parser), text), 'project') }))
      .filter(({ pom }) => textOf(pom.artifactId));
    const byName = new Map(poms.map(({ pom }) => [nameOf(pom), pom]));
    return poms.map(({ path, pom }) => artifactOf(dirOf(path), pom, lineageOf(pom, byName)));
  },
};

function inherited(pom: Table, key: string): string | undefined {
  return textOf(pom[key]) ?? textOf(tableAt(pom, 'parent')[key]);
}

function nameOf(element: Table): string {
  return `${inherited(element, 'groupId') ?? ''}:${textOf(element.artifactId) ?? ''}`;
}

/** The POM, then those of its ancestors that are in the repository. */
function lineageOf(pom: Table, byName: ReadonlyMap<string, Table>): Table[] {
  const lineage = new Set([pom]);
  for (const child of lineage) lineage.add(byName.get(nameOf(tableAt(child, 'parent'))) ?? child);
  return [...lineage];
}

function dependenciesIn(section: Table): Table[] {
  const list = tableAt(section, 'dependencies').dependency;
  return Array.isArray(list) ? list.map((item) => tableAt(item)) : [];
}

/** Fills in `${property}`. One that an outside parent defines stays as written. */
function expander(pom: Table, lineage: Table[]): (text: string) => string {
  const properties: Table = Object.assign({}, ...lineage.map((each) => tableAt(each, 'properties')).reverse(), {
    'project.version': inherited(pom, 'version'),
    'project.groupId': inherited(pom, 'groupId'),
    'project.parent.version': tableAt(pom, 'parent').version,
  });
  const expand = (text: string, open: string[]): string =>
    text.replace(/\$\{([^}]+)\}/g, (whole, key: string) => {
      const value = textOf(properties[key]);
      return value && !open.includes(key) && open.length < MAX_PROPERTY_DEPTH ? expand(value, [...open, key]) : whole;
    });
  return (text) => expand(text, []);
}

function artifactOf(dir: string, pom: Table, lineage: Table[]): Package {
  const expand = expander(pom, lineage);
  const managed = lineage.flatMap((each) => dependenciesIn(tableAt(each, 'dependencyManagement')));
  const dependencyOf = (element: Table): Dependency => {
    const name = expand(nameOf(element));
    const defaults = managed.find((each) => expand(nameOf(each)) === name) ?? {};
    return {
      name,
      constraint: expand(textOf(element.version ?? defaults.version) ?? ''),
      scope: (element.scope ?? defaults.scope) === 'test' ? 'development' : 'runtime',
    };
  };
  const parent = pom.parent ? [tableAt(pom, 'parent')] : [];
  const imports = managed.filter((each) => each.scope === 'import');
  const version = inherited(pom, 'version');
  return {
    ecosystem: 'maven',
    name: expand(nameOf(pom)),
    version: version && expand(version),
    dir,
    dependencies: [...lineage.flatMap(dependenciesIn), ...parent, ...imports].map(dependencyOf),
  };
}
