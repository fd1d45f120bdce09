import type { Snapshot } from '../../ecosystem/ecosystem.ts';
import { looseJson, looseToml, tableAt, textOf } from '../../ecosystem/loose.ts';
import { languageOfFile } from '../../instance/language.ts';
import type { Definition } from '../../syntax/facts.ts';
import { blocks, codeList, fenced } from '../markdown.ts';
import { readmeOf } from '../readme.ts';
import { withoutLeaks } from './check.ts';
import type { Inventory, Module } from './inventory.ts';

export interface Subject {
  name: string;
  ecosystem: 'python' | 'npm';
  head: Snapshot;
  inventory: Inventory;
  /** The files that are not tests. */
  solution: readonly string[];
  image: string;
  /** How it is built before the tests, if it is. */
  build: string | undefined;
  siblings: readonly string[];
}

const PACKAGE_KEYS = 'name version type main module types exports imports bin dependencies peerDependencies'.split(' ');
const BUILD_SETTINGS = /^(tsconfig[\w.]*\.json|\.babelrc|(babel|rollup|tsup)\.config\.\w+)$/;

/** The four parts. `guide` stands in for the API guide that the inventory alone gives. */
export function writeDocument(subject: Subject, guide: string = referenceOf(subject.inventory.modules)): string {
  const document = blocks(
    `# ${subject.name}`,
    '## Description',
    description(subject),
    '## Supports',
    supports(subject),
    '## API guide',
    guide,
    '## Implementation notes',
    notes(subject),
  );
  return `${withoutLeaks(document, subject.inventory.modules)}\n`;
}

function description({ name, head, siblings }: Subject): string {
  const manifests = [looseJson(head.text('package.json') ?? ''), tableAt(pyproject(head), 'project')];
  return blocks(
    `Write the library \`${name}\` from this document, in the empty repository \`${name}\`.`,
    siblings.length > 0 &&
      `It is one part of a working system. The others, ${codeList(siblings)}, lie beside it and cannot be changed: it must fit them as they are.`,
    manifests.map((manifest) => textOf(manifest.description)).find(Boolean),
    readmeOf(head),
  );
}

function pyproject(head: Snapshot): Record<string, unknown> {
  return looseToml(head.text('pyproject.toml') ?? '');
}

function supports(subject: Subject): string {
  const { inventory, solution, image } = subject;
  const code = inventory.modules.map(({ file }) => file);
  const folders = new Set(code.flatMap((file) => /^.*\//.exec(file)?.[0] ?? []));
  const data = solution.filter((file) => !languageOfFile(file) && folders.has(/^.*\//.exec(file)?.[0] ?? ''));
  const manifest = subject.ecosystem === 'python' ? 'pyproject.toml' : 'package.json';
  return blocks(
    '### Environment',
    `The toolchain is that of \`${image}\`. Dependencies and the test runner are installed, and nothing more can be.`,
    subject.ecosystem === 'python' ? pythonPackaging(subject) : npmPackaging(subject),
    '### Layout',
    fenced([manifest, ...[...code, ...data].sort()].join('\n')),
  );
}

function pythonPackaging({ name, head }: Subject): string {
  const own = head.packages.find(({ ecosystem, dir }) => ecosystem === 'python' && dir === '');
  const needs = (own?.dependencies ?? []).filter(({ scope }) => scope === 'runtime');
  const project = tableAt(pyproject(head), 'project');
  const scripts = Object.entries(tableAt(project, 'scripts')).map(([command, target]) => `${command} = ${target}`);
  const version = textOf(project.version);
  return blocks(
    `The result is installed, as the distribution \`${own?.name || name}\`${version ? ` ${version}` : ''}, from a \`pyproject.toml\` that builds with \`setuptools.build_meta\`.`,
    needs.length > 0
      ? `It may depend on ${codeList(needs.map((need) => `${need.name}${need.constraint}`))}.`
      : 'It depends on the standard library alone.',
    scripts.length > 0 && `It has the console scripts ${codeList(scripts)}.`,
  );
}

function npmPackaging({ head, build }: Subject): string {
  const manifest = looseJson(head.text('package.json') ?? '');
  const shown = Object.fromEntries(PACKAGE_KEYS.map((key) => [key, manifest[key]]));
  const settings = build ? head.files.filter((file) => BUILD_SETTINGS.test(file)) : [];
  return blocks(
    'Its `package.json` must hold this:',
    fenced(JSON.stringify(shown, null, 2), 'json'),
    build && `Before the tests it is built like this:\n\n${fenced(build, 'sh')}`,
    ...settings.map((file) => `The build needs \`${file}\`:\n\n${fenced(head.text(file) ?? '')}`),
  );
}

/** Every signature of these modules, with what their own documentation says. */
export function referenceOf(modules: readonly Module[]): string {
  const described = modules.filter(({ definitions, exports }) => definitions.length + exports.length > 0);
  return blocks(
    ...described.map(({ name, file, doc, exports, definitions }) =>
      blocks(
        `### \`${name}\`${name === file ? '' : ` (\`${file}\`)`}`,
        doc && indented(doc),
        exports.length > 0 && `Exports ${codeList(exports)}.`,
        ...definitions.map((definition) => entryOf(definition, languageOfFile(file))),
      ),
    ),
  );
}

function entryOf({ name, owner, kind, signature, doc }: Definition, language: string | undefined): string {
  const title = `**\`${owner ? `${owner}.` : ''}${name}\`** (${kind})`;
  return blocks(title, signature !== name && fenced(signature, language), doc && indented(doc));
}

/** As a block of plain text, since documentation comes in every markup. */
function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '    ');
}

function notes({ inventory }: Subject): string {
  const imports = [...inventory.imported]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([module, names]) => `- \`${module}\`${names.size > 0 ? `: ${codeList([...names].sort())}` : ''}`);
  const raised = inventory.modules.flatMap(({ text, name }) => {
    const errors = text.matchAll(/\b(?:raise|throw(?: new)?) +([A-Z][\w.]*)\(\s*(?:f?(['"`])((?:(?!\2).){1,160})\2)?/g);
    return [...errors].map(([, type, , message]) => `- \`${name}\`: ${type}${message ? `, "${message}"` : ''}`);
  });
  return blocks(
    "The work is graded by the library's own tests, which you cannot see. Keep to the names, signatures and paths above. Tests of your own are welcome, and are not graded.",
    imports.length > 0 && `These modules must load, and offer these names:\n\n${imports.join('\n')}`,
    raised.length > 0 &&
      `These errors are raised, with messages that begin as given:\n\n${[...new Set(raised)].join('\n')}`,
  );
}
