import { withoutLeaks } from '../../analysis/leaks.ts';
import type { ManifestInput } from '../../instance/manifest.ts';
import { languageOfFile } from '../../languages/index.ts';
import type { Snapshot } from '../../languages/shared/ecosystem.ts';
import type { Definition } from '../../languages/shared/facts.ts';
import { blocks, codeList, fenced } from '../markdown.ts';
import { readmeOf } from '../readme.ts';
import type { Inventory, Module } from './inventory.ts';
import type { Packaging } from './packaging.ts';

export interface Subject {
  name: string;
  head: Snapshot;
  /** As its manifest describes it. */
  summary: string | undefined;
  inventory: Inventory;
  packaging: Packaging;
  manifest: ManifestInput;
  /** The official image that has the same. */
  toolchain: string;
}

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
  return `${withoutLeaks(document, subject.inventory)}\n`;
}

function description({ name, head, summary, manifest }: Subject): string {
  const siblings = Object.keys(manifest.repos).filter((repo) => repo !== name);
  return blocks(
    `Write the library \`${name}\` from this document, in the empty repository \`${name}\`.`,
    siblings.length > 0 &&
      `It is one part of a working system. The rest (${codeList(siblings)}) lies beside it and cannot be changed, and its tests are graded too.`,
    summary,
    readmeOf(head),
  );
}

function supports({ name, packaging: { given, layout }, manifest, toolchain }: Subject): string {
  const { build } = manifest.repos[name] ?? {};
  return blocks(
    '### Environment',
    `The toolchain is that of \`${toolchain}\`. Dependencies and the test runner are installed, and nothing more can be.`,
    build && `Your work is built and installed like this, which you can do too:\n\n${fenced(build, 'sh')}`,
    ...[...given].map(([file, text]) => `Write \`${file}\` as follows:\n\n${fenced(text)}`),
    '### Layout',
    fenced([...given.keys(), ...layout].join('\n')),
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
    "The work is graded by the library's own tests, which are not in the repository. Keep to the names, signatures and paths above. Tests of your own are welcome, and are not graded.",
    imports.length > 0 && `These modules must load, and offer these names:\n\n${imports.join('\n')}`,
    raised.length > 0 &&
      `These errors are raised, with messages that begin as given:\n\n${[...new Set(raised)].join('\n')}`,
  );
}
