import path from 'node:path/posix';
import type { RepoChange } from '../../shared/ecosystem.ts';

/** What linters' plugins call the item that they add to every file. Importing such a file could do anything. */
const LINTING = /(^|::)(flake-?8|black|isort|mypy(-status)?|pylint|pep8|pycodestyle|ruff(::format)?)$/i;

/** The files, from the repository's root, and the options with which pytest finds the listed tests. */
export function listedRun(
  { listed = [], head }: RepoChange,
  isOwn: (file: string) => boolean = () => true,
): { files: string[]; options: string[] } {
  const files = new Set<string>();
  const options = new Set<string>();
  for (const { title, files: places } of listed.filter(({ title }) => !LINTING.test(title))) {
    for (const file of places.filter(isOwn)) {
      const { base, ext } = path.parse(file);
      const module = path.basename(file.replace(/(\/__init__)?\.py$/, ''));
      // A doctest is named after its module, or after its whole file of text.
      const isDoctest = title.split('.').includes(module) && head.text(file)?.includes('>>>');
      if (ext === '.py' && isDoctest) options.add('--doctest-modules');
      if (ext !== '.py' && title === base) options.add(`--doctest-glob=*${ext}`);
      if (ext === '.py' || title === base) files.add(file);
    }
  }
  return { files: [...files], options: [...options] };
}
