import { type Diagnostics, MISUSE } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  compiler: {
    complaint: /^(?:vet: )?\S+\.go:\d+:\d+: (.+)/,
    kinds: [
      ['module', /no required module provides package (?<subject>[^\s;:]+)/],
      ['syntax', /syntax error|^expected '.{1,3}', found/],
      ['member', /(?:undefined: \w+\.|has no field or method |unknown field )(?<subject>\w+)/],
      ['undefined', /undefined: (?<subject>\w+)|declared and not used|imported and not used/],
      MISUSE,
    ],
  },
  runtime: { thrown: /^panic: .+/, kinds: [] },
  builtIns,
  holder: /\(type \*?(?:\w+\.)?(\w+)\S* has no field or method/,
  suggestion: /but does have (?:field |method )?(\w+)/,
};
