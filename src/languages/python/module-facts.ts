import type { Definition, Outline } from '../shared/facts.ts';
import type { Library, ModuleFacts, SourceFile } from '../shared/library.ts';
import { moduleName } from './ecosystem/modules.ts';

const ATTRIBUTE = /^\s*self\.(\w+)\s*(?::[^=]+)?=(?!=)/;

export function moduleOf(source: SourceFile, { roots }: Library): ModuleFacts {
  return {
    name: moduleName(source.file, roots) ?? source.file,
    doc: moduleDocstring(source.text, source.outline),
    definitions: pythonDefinitions(source).filter(({ name }) => name !== '__all__'),
    exports: reexported(source),
  };
}

/** What a package's `__init__.py` takes from the package's own modules. */
function reexported({ file, outline }: SourceFile): string[] {
  const [, folder] = /(\w+)\/__init__\.pyi?$/.exec(file) ?? [];
  const own = outline.imports.filter(
    ({ module }) => folder && (module.startsWith('.') || module.split('.').includes(folder)),
  );
  return outline.exports.filter((name) => !name.startsWith('_') && own.some(({ local }) => local === name));
}

/** With what an outline leaves out and a caller must know: decorators, and the attributes that methods set. */
function pythonDefinitions({ text, outline }: SourceFile): Definition[] {
  const lines = text.split(/\r?\n/);
  const listed = new Set(outline.definitions.map(({ owner, name }) => `${owner}.${name}`));
  return outline.definitions.flatMap((definition) => {
    const { kind, owner, line, endLine, signature } = definition;
    let top = line - 1;
    while (/^\s*@[\w.]+(\(.*\))?\s*$/.test(lines[top - 1] ?? '')) top--;
    const decorators = lines.slice(top, line - 1).map((each) => each.trim());
    const set = kind === 'method' ? lines.slice(line, endLine).flatMap((each) => ATTRIBUTE.exec(each)?.[1] ?? []) : [];
    const attributes = set
      .filter((name) => listed.size < listed.add(`${owner}.${name}`).size)
      .map(
        (name): Definition => ({ name, owner, kind: 'field', public: name[0] !== '_', signature: name, line, endLine }),
      );
    return [{ ...definition, signature: [...decorators, signature].join('\n') }, ...attributes];
  });
}

function moduleDocstring(text: string, { comments }: Outline): string | undefined {
  const first = comments.find(({ start }) => text[start] !== '#');
  return first && /^(\s*#.*\n)*\s*$/.test(text.slice(0, first.start)) ? first.text : undefined;
}
