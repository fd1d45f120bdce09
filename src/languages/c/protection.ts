import { captured, type Protection } from '../shared/protection.ts';

export const protection: Protection = {
  // A header stands for the file that defines what it declares.
  loads: (file, text) =>
    captured(/\.[ch](c|h|pp|xx)?$/.test(file) ? text : '', /^#[ \t]*include[ \t]*["<](?:\.\.?\/)*([^">\n]+)/gm).flatMap(
      (header) => [
        `/${header}`,
        ...['c', 'cc', 'cpp'].map((extension) => `/${header.replace(/\.\w+$/, '')}.${extension}`),
      ],
    ),
  runners: /^(ctest|meson test)( |$)/,
  compilers: /^(g?cc|[gc]\+\+|clang(\+\+)?|\$[({]?(CC|CXX)[)}]?)$/,
};
