import { type Codebase, cite, type Workspace } from '../codebase.ts';
import { type Link, linkedFiles, linksOf } from '../modules.ts';
import { closest } from '../spelling.ts';
import type { Mismatch } from './mismatch.ts';

function exportsOf({ target: { code, files } }: Link): string[] | undefined {
  return files?.flatMap((file) => code.outline(file)?.exports ?? ['*']);
}

function hasAnywhere(code: Codebase, name: string): boolean {
  return code.mentioning(name).some((file) => {
    const { definitions = [], exports = [], fields = [] } = code.outline(file) ?? {};
    return (
      exports.includes(name) ||
      [...definitions, ...fields.filter(({ access }) => access === 'write')].some((one) => one.name === name)
    );
  });
}

const isEsModule = ({ target: { code, files } }: Link): boolean =>
  /^export\s/m.test(code.files.get(files?.[0] ?? '') ?? '');

function offers(link: Link, name: string): boolean {
  const listed = exportsOf(link);
  if (name === 'default') return !listed || !isEsModule(link) || listed.includes(name);
  if (listed?.includes(name) || /^__\w+__$/.test(name) || listed?.includes('__getattr__')) return true;
  // A Python package also offers its modules.
  if (
    link.target.files?.some(
      (file) => link.target.code.files.has(file.replace(/__init__\.py$/, `${name}.py`)) && file.endsWith('__init__.py'),
    )
  )
    return true;
  const open =
    !listed || listed.includes('*') || (listed.includes('default') && (!isEsModule(link) || link.name === 'default'));
  return open && hasAnywhere(link.target.code, name);
}

/** What the sibling has in its place: something it has just gained, or else the nearest name. */
function offered(link: Link, name: string, base: Workspace): string {
  const { code, files } = link.target;
  const before = base.get(code.repo);
  const changed = before ? code.differences(before) : [];
  const exported = (version: Codebase | undefined, list: string[]): string[] =>
    list.flatMap((file) => {
      const { exports = [], imports = [] } = version?.outline(file) ?? {};
      // Python also exports whatever a module has imported for its own use.
      return exports.filter(
        (one) => !file.endsWith('.py') || file.endsWith('__init__.py') || !imports.some(({ local }) => local === one),
      );
    });
  const all = exported(code, [...(files ?? []), ...changed]).filter((one) => one !== '*');
  if (all.includes(name) || code.definitionsOf(name).some(({ owner }) => !owner))
    return `${code.repo} defines it, but does not export it from ${link.target.files?.[0] ?? link.module}`;
  const old = new Set(exported(before, [...(files ?? []), ...changed]));
  const gained = all.filter((one) => !old.has(one));
  const sameCase = gained.filter((one) => /^\p{Lu}/u.test(one) === /^\p{Lu}/u.test(name));
  const meant = closest(name, [sameCase, gained].find((names) => names.length > 0) ?? all, String);
  return meant ? `${code.repo} offers ${meant}` : `${code.repo} has no such name`;
}

function inFile(workspace: Workspace, base: Workspace, code: Codebase, file: string): Mismatch[] {
  const { repo } = code;
  const uses = code.outline(file)?.uses ?? [];
  return linksOf(workspace, code, file).flatMap((link): Mismatch[] => {
    const other = link.target.code.repo;
    const common = { kind: 'name', repo, other, file } as const;
    if (link.target.files?.length === 0) {
      const text = `${repo} imports ${link.module} (${cite({ file, line: link.line })}); ${other} has no such module`;
      return [{ ...common, line: link.line, names: [link.module], text }];
    }
    const whole = link.name === undefined || link.name === 'default';
    const taken =
      link.name && link.name !== '*'
        ? [
            {
              name: link.name,
              line: link.line,
              use: uses.find((use) => use.name === link.local && !use.receiver && use.call),
            },
          ]
        : [];
    const members = whole
      ? uses
          .filter(({ receiver }) => receiver && receiver === link.local)
          .map((use) => ({ name: use.name, line: use.line, use }))
      : [];
    return [...taken, ...members]
      .filter(({ name }) => !offers(link, name))
      .map(({ name, use, line: first }) => {
        const line = use?.line ?? first;
        const text = `${repo} ${use?.call ? 'calls' : use ? 'uses' : 'imports'} ${other}.${name} (${cite({ file, line })}); ${offered(link, name, base)}`;
        return { ...common, line, names: [name], text };
      });
  });
}

/** Modules and names that one repository imports from another, which does not have them. */
export function missingNames(workspace: Workspace, base: Workspace): Mismatch[] {
  return [...workspace.values()].flatMap((code) =>
    linkedFiles(workspace, code).flatMap((file) => inFile(workspace, base, code, file)),
  );
}
