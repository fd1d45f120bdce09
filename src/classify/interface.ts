import { escaped, mentions } from '../common/text.ts';
import { type Codebase, type Place, siblingsOf, type Versions } from './codebase.ts';
import type { Diagnostic } from './diagnostics.ts';
import { type Source, sourceOf } from './flow.ts';
import { locate } from './frames.ts';
import { type Link, linksOf, resolveModule } from './modules.ts';
import { isSlip } from './slips.ts';
import { ALIKE, likeness } from './spelling.ts';

/** The sibling that has a public definition of this name, in any version, where `code` has none. */
function definer(
  { submitted, reference }: Versions,
  code: Codebase,
  name: string,
  types = false,
): Codebase | undefined {
  if (code.definitionsOf(name).length > 0) return undefined;
  const defines = (version: Codebase | undefined): boolean =>
    version
      ?.definitionsOf(name)
      .some((one) => one.public && (!types || ['class', 'interface', 'enum', 'type'].includes(one.kind))) ?? false;
  return siblingsOf(submitted, code.repo).find((sibling) => defines(sibling) || defines(reference.get(sibling.repo)));
}

function misspellsOwn(code: Codebase, file: string, name: string, expression: string): boolean {
  if (/^(this|self)$/.test(expression))
    return code.outline(file)?.definitions.some((one) => likeness(one.name, name) >= ALIKE) ?? false;
  return false;
}

/** A diagnostic in a repository's own code. */
interface Site extends Diagnostic {
  versions: Versions;
  code: Codebase;
  place: Place;
  links: Link[];
}

/** What compilers say about how something is used, as opposed to how it is written. */
const ABOUT_USE =
  /argument|parameter|mismatch|incompatible|not assignable|cannot use|unresolved import|private|does not implement|abstract|not covered|in (crate|module)/;

const importedAt = ({ links, place }: Site): Codebase | undefined =>
  links.find(({ line }) => line === place.line)?.target.code;

function failedImport(site: Site): Codebase | undefined {
  const { kind, subject = '', message, versions, code, place } = site;
  const { submitted } = versions;
  const module = kind === 'module' ? subject : (/(?:module|Module|from) '"?([^'"]+)/.exec(message)?.[1] ?? '');
  const reached = module.startsWith('/') ? submitted.get(locate(submitted, '.', module)?.repo ?? '') : undefined;
  const target = reached ?? resolveModule(submitted, code, place.file, module)?.code;
  return target && target !== code ? target : importedAt(site);
}

/** The message itself names a sibling's file, import or type. */
function namedOutright({ message, detail, compiler, frames, versions, code, links }: Site): Codebase | undefined {
  const noted = frames.find(({ repo, test }) => compiler && !test && repo !== code.repo);
  if (noted) return versions.submitted.get(noted.repo);
  // Of a compiler's notes only the words count: the source line that it quotes may name anything.
  const words = [
    message,
    ...(detail.match(/\b(?:location|symbol|required|found):.*|(?:expected|found) `.*/g) ?? []),
  ].join('\n');
  const isNamed = ({ local, name }: Link): boolean =>
    local !== undefined &&
    mentions(words, local) &&
    (name !== undefined || ['.', '::', "'", '`'].some((end) => words.includes(local + end)));
  const types = (words.match(/\b[A-Z]\w*/g) ?? []).filter((name) => !name.endsWith('Error'));
  return links.find(isNamed)?.target.code ?? types.map((name) => definer(versions, code, name, true)).find(Boolean);
}

/** The message may name nothing of the sibling's, but its line does. */
function namedByLine(site: Site): Source | undefined {
  const { kind, subject = '', message, compiler, versions, code, place } = site;
  const line = code.lineAt(place).slice(0, 500);
  if (kind === 'signature') {
    const called = /(\w+)\(\)/.exec(message)?.[1] ?? '';
    return definer(versions, code, called);
  }
  if (kind !== 'member')
    return !compiler || ABOUT_USE.test(message) ? sourceOf(versions.submitted, code, place.file, line) : undefined;
  const receiver = new RegExp(`([\\w$.#]+(?:\\([^()]*\\))?)\\??(?:\\.|::)${escaped(subject)}\\b`).exec(line)?.[1];
  if (receiver === undefined) return compiler ? importedAt(site) : undefined;
  return misspellsOwn(code, place.file, subject, receiver)
    ? undefined
    : sourceOf(versions.submitted, code, place.file, receiver);
}

/** The sibling whose interface a diagnostic names, when it arose in a repository's own code. */
export function siblingNamed(diagnostic: Diagnostic, versions: Versions): Codebase | undefined {
  const { kind, compiler, frames } = diagnostic;
  const [place] = frames;
  const code = versions.submitted.get(place?.repo ?? '');
  if (!place || !code || place.test || kind === 'syntax' || kind === 'undefined') return undefined;
  const site = { ...diagnostic, versions, code, place, links: linksOf(versions.submitted, code, place.file) };
  if (kind === 'module' || kind === 'export') return failedImport(site);
  if (!compiler && !['member', 'signature', 'shape'].includes(kind)) return undefined;
  if (kind === 'member' && isSlip(versions, place, diagnostic.subject ?? '', diagnostic.detail)) return undefined;
  const source = namedOutright(site) ?? namedByLine(site);
  return source === 'wire' ? undefined : source;
}
