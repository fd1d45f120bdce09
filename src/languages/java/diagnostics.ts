import { type Diagnostics, MISUSE } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  compiler: {
    // As Maven repeats it.
    complaint: /^\[ERROR\] \S+\.java:\[\d+,\d+\] (.+)/,
    notes: /\b(?:location|symbol|required|found):.*/,
    kinds: [
      ['module', /package (?<subject>[\w.]+) does not exist/],
      ['syntax', /^'.{1,3}' (?:or .* )?expected|illegal start of|reached end of file/],
      ['member', /^cannot find symbol\nsymbol:\s+\w+ (?<subject>\w+)/],
      MISUSE,
    ],
  },
  runtime: {
    kinds: [['signature', /NoSuchMethodError(?:.*\.(?<callee>\w+)\()?/]],
    mistyped: /ClassCast/,
    isLoading: (printed) => printed.includes('<clinit>'),
  },
  builtIns,
  holder: /location: (?:class|interface|variable \w+ of type) (?:\w+\.)*(\w+)/,
};
