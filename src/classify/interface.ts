import { type Codebase, siblingsOf, type Versions } from './codebase.ts';
import type { Diagnostic } from './diagnostics.ts';
import { ownerOfMethod, sourceOf } from './flow.ts';
import { locate } from './frames.ts';
import { linksOf, resolveModule } from './modules.ts';
import { ALIKE, likeness, mentions, misspellsBuiltIn } from './spelling.ts';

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
  return misspellsBuiltIn(name);
}

/** The sibling whose interface a diagnostic names, when it arose in a repository's own code. */
export function siblingNamed(diagnostic: Diagnostic, versions: Versions): Codebase | undefined {
  const { kind, subject = '', message, detail, compiler, frames } = diagnostic;
  const { submitted } = versions;
  const [place] = frames;
  const code = submitted.get(place?.repo ?? '');
  if (!place || !code || place.test || kind === 'syntax' || kind === 'undefined') return undefined;
  const other = (found: Codebase | 'wire' | undefined): Codebase | undefined =>
    found === code || found === 'wire' ? undefined : found;
  const links = linksOf(submitted, code, place.file);
  const line = code.lineAt(place);

  if (kind === 'module' || kind === 'export') {
    const module = kind === 'module' ? subject : (/(?:module|Module|from) '"?([^'"]+)/.exec(message)?.[1] ?? '');
    const reached = module.startsWith('/') ? submitted.get(locate(submitted, '.', module)?.repo ?? '') : undefined;
    return (
      other(reached ?? resolveModule(submitted, code, place.file, module)?.code) ??
      links.find((link) => link.line === place.line)?.target.code
    );
  }
  if (!compiler && !['member', 'signature', 'shape'].includes(kind)) return undefined;

  const noted = frames.find(({ repo, test }) => compiler && !test && repo !== code.repo);
  // Of a compiler's notes only the words count: the source line that it quotes may name anything.
  const words = [
    message,
    ...(detail.match(/\b(?:location|symbol|required|found):.*|(?:expected|found) `.*/g) ?? []),
  ].join('\n');
  const names = [...new Set(words.match(/[A-Za-z_]\w*/g))];
  const byName =
    submitted.get(noted?.repo ?? '') ??
    links.find(
      ({ local, name }) =>
        local && mentions(words, local) && (name || new RegExp(`\\b${local}(\\.|::|['\`])`).test(words)),
    )?.target.code ??
    names
      .map((name) => /^[A-Z]/.test(name) && !name.endsWith('Error') && definer(versions, code, name, true))
      .find(Boolean);
  if (byName) return byName;

  if (kind === 'member') {
    const receiver = new RegExp(`([\\w$.#]+(?:\\([^()]*\\))?)\\??(?:\\.|::)${subject.replaceAll('$', '\\$')}\\b`).exec(
      line,
    )?.[1];
    if (receiver === undefined)
      return compiler ? links.find((link) => link.line === place.line)?.target.code : undefined;
    if (misspellsOwn(code, place.file, subject, receiver)) return undefined;
    return other(sourceOf(submitted, code, place.file, receiver));
  }
  if (kind === 'signature') {
    const called = /(\w+)\(\)/.exec(message)?.[1] ?? '';
    return definer(versions, code, called) ?? ownerOfMethod(submitted, code, called);
  }
  // Arities and types: the message may name nothing, but the line does.
  const aboutUse =
    !compiler ||
    /argument|parameter|mismatch|incompatible|not assignable|cannot use|unresolved import|private|does not implement|abstract|not covered|in (crate|module)/.test(
      message,
    );
  return aboutUse ? other(sourceOf(submitted, code, place.file, line)) : undefined;
}
