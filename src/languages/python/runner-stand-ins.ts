import path from 'node:path/posix';
import type { Suite } from '../../instance/manifest.ts';

const RUNNERS = ['pytest', '_pytest', 'pluggy', 'unittest', 'sitecustomize', 'usercustomize'];

/** What pytest and unittest load. A project cannot use these names at its root: it would break them, or get theirs. */
const LOADED_BY_RUNNERS = new Set(
  `abc argparse array ast attr attrs base64 bdb binascii bisect bz2 calendar cmd code codecs codeop collections colorama
  contextlib copy copyreg csv dataclasses datetime decimal difflib dis doctest email enum exceptiongroup fcntl fnmatch
  functools gettext glob hashlib heapq importlib importlib_metadata iniconfig inspect ipaddress json keyword linecache
  locale logging lzma math more_itertools numbers opcode operator packaging pathlib pdb pkgutil platform pprint py
  pyexpat pygments quopri random re readline reprlib select selectors shlex shutil signal socket string struct subprocess
  tempfile textwrap threading token tokenize tomli tomllib traceback types typing typing_extensions unicodedata urllib
  uuid warnings weakref xml zipfile zlib`.split(/\s+/),
);

/**
 * Whether a new file would be loaded in place of a part of the test runner, or changes how that is started.
 * `python -m pytest` looks in its working folder first. `roots` are such folders of the repository, with `.` for its own.
 */
export function standsInForRunner(file: string, roots: readonly string[]): boolean {
  const [, folder = '.', name = ''] =
    /^(?:(.*?)\/)??(\w+)(?:\/__(?:init|main)__)?\.(?:pyc?|(?:[\w-]+\.)?so)$/.exec(file) ?? [];
  if (RUNNERS.includes(name) && ['.', 'src', ...roots].includes(folder)) return true;
  return LOADED_BY_RUNNERS.has(name) && roots.includes(folder);
}

/** The repository's own folder too, since a suite may enter it or put it on the path. */
export function pythonRoots(suites: readonly Suite[], repo: string): string[] {
  const dirs = suites
    .filter(({ run }) => /pytest|unittest/.test(run))
    .map(({ dir }) => path.relative(repo, dir) || '.');
  return dirs.length > 0 ? ['.', ...dirs] : [];
}
