import { pythonsFor } from '../../python/ecosystem/versions.ts';
import { C_COMPILER } from '../../shared/c-compiler.ts';
import { captured } from '../../shared/protection.ts';
import type { Toolchain } from '../../shared/toolchain.ts';
import { namesOf, type Project } from './project.ts';

function tool(name: string, conda: string, fits = `${name} --version`, command = name): Toolchain {
  return { name, command, fits, conda: [conda] };
}

/** Later compilers refuse much old C. */
const COMPILER: Toolchain = {
  ...C_COMPILER,
  fits: 'cc --version && c++ --version',
  conda: ['gcc=12 gxx=12', ...C_COMPILER.conda],
};

export const ALWAYS: Toolchain[] = [
  COMPILER,
  tool('make', 'make'),
  tool('pkg-config', 'pkg-config'),
  // Without it every cell compiles everything, and comes to the same result.
  tool('ccache', 'ccache', 'ccache --version', 'cc'),
];

/** For the helper scripts. Where a project's tests are Python scripts too, they need that of their time. */
export function pythonFor(tested: readonly Project[], date: Date): Toolchain {
  const isScript = (file: string): boolean => /^tests?\/.*\.py$/.test(file);
  if (!tested.some(({ repo }) => repo.head.files.some(isScript)))
    return tool('helper-python', 'python', 'python3 -c "import ssl"', 'python3');
  const series = `3.${pythonsFor([], date)[0]}`;
  return tool('helper-python', `python=${series}`, `python3 --version | grep -F ' ${series}.'`, 'python3');
}

/** CTest writes JUnit from 3.21, and CMake 4 has dropped the policies that old projects ask for. */
function cmakeFor(buildText: string): Toolchain {
  const asked = captured(buildText, /cmake_minimum_required\s*\(\s*VERSION\s+(\d+\.\d+)/gi).map((version) => {
    const [major = 0, minor = 0] = version.split('.').map(Number);
    return major * 100 + minor;
  });
  const least = Math.max(321, ...asked);
  const within = `v >= ${least}${least < 400 ? ' && v < 400' : ''}`;
  const fits = `cmake --version | awk -F '[ .]' 'NR == 1 { v = $3 * 100 + $4 } END { exit !(${within}) }'`;
  return tool('cmake', least < 400 ? 'cmake=3.31' : 'cmake', fits);
}

export function toolsFor(projects: readonly Project[]): Toolchain[] {
  const textOf = (system: Project['system']): string =>
    projects.flatMap((project) => (project.system === system ? project.buildText : [])).join('\n');
  const generates = textOf('autotools').includes('AC_INIT');
  const libtool = /\b(LT_INIT|A[CM]_PROG_LIBTOOL)\b/.test(textOf('autotools')) ? ' && libtoolize --version' : '';
  const autotools = `autoreconf --version && automake --version${libtool}`;
  return [
    ...(textOf('cmake') ? [cmakeFor(textOf('cmake'))] : []),
    ...(textOf('meson') ? [tool('meson', 'meson ninja', 'meson --version && ninja --version')] : []),
    ...(generates ? [tool('autotools', 'autoconf automake libtool pkg-config', autotools, 'autoreconf')] : []),
  ];
}

/** Common libraries: how build files name each, a header that shows it to be there, and conda-forge's package. */
const LIBRARIES: readonly (readonly [names: string, header: string, conda: string])[] = [
  ['event', 'event2/event.h', 'libevent'],
  ['uv', 'uv.h', 'libuv'],
  ['ev', 'ev.h', 'libev'],
  ['ssl|openssl', 'openssl/ssl.h', 'openssl'],
  ['z|zlib', 'zlib.h', 'zlib'],
  ['bz2|bzip2', 'bzlib.h', 'bzip2'],
  ['lzma', 'lzma.h', 'xz'],
  ['zstd', 'zstd.h', 'zstd'],
  ['lz4', 'lz4.h', 'lz4-c'],
  ['curl', 'curl/curl.h', 'libcurl'],
  ['sqlite3', 'sqlite3.h', 'libsqlite'],
  ['expat', 'expat.h', 'expat'],
  ['yaml|yaml-0\\.1', 'yaml.h', 'yaml'],
  ['jansson', 'jansson.h', 'jansson'],
  ['json-c', 'json-c/json.h', 'json-c'],
  ['protobuf-c', 'protobuf-c/protobuf-c.h', 'protobuf-c'],
  ['sodium', 'sodium.h', 'libsodium'],
  ['gmp', 'gmp.h', 'gmp'],
  ['png', 'png.h', 'libpng'],
  ['readline', 'readline/history.h', 'readline'],
  ['ncurses|curses', 'curses.h', 'ncurses'],
  ['cmocka', 'cmocka.h', 'cmocka'],
  ['gtest|gtest_main|gmock', 'gmock/gmock.h', 'gtest gmock'],
  ['fmt', 'fmt/core.h', 'fmt'],
  ['nlohmann_json', 'nlohmann/json.hpp', 'nlohmann_json'],
  ['boost', 'boost/version.hpp', 'libboost-devel'],
];

const ASKS_FOR = String.raw`(?:\s-l|"-l|\b(?:find_package|dependency|find_library|AC_CHECK_LIB|pkg_check_modules)\s*\([^()]{0,60}?[\s(['",]?\b)(?:lib)?`;

/** Those that the projects ask for. A sibling is never installed, whatever asks for it. */
export function librariesFor(projects: readonly Project[], siblings: readonly Project['repo'][]): Toolchain[] {
  const text = projects.map(({ buildText }) => buildText).join('\n');
  const provided = siblings.flatMap(namesOf);
  const catch2: (typeof LIBRARIES)[number] = /Catch2WithMain|catch2-with-main|Catch2 3/.test(text)
    ? ['catch2', 'catch2/catch_all.hpp', 'catch2=3']
    : ['catch2', 'catch2/catch.hpp', 'catch2=2'];
  return [...LIBRARIES, catch2]
    .filter(([names]) => new RegExp(`${ASKS_FOR}(${names})(?![\\w-])`, 'i').test(text))
    .filter(([names]) => !provided.some((name) => new RegExp(`^(${names})$`).test(name)))
    .map(([, header, conda]) => ({
      name: `c-library-${conda.replace(/[ =].*/, '')}`,
      // The project may do without it.
      command: 'cc',
      fits: `echo '#include <${header}>' | c++ -x c++ -M -`,
      conda: [conda],
    }));
}
