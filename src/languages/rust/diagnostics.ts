import { type Diagnostics, MISUSE } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  compiler: {
    complaint: /^error(?:\[E\d+\])?: (.+)\n\s*--> /,
    notes: /(?:expected|found) `.*/,
    kinds: [
      ['syntax', /unclosed delimiter|(?:unexpected|mismatched) closing delimiter/],
      ['syntax', /^expected (?:one of|expression|item|identifier|`.{1,3}`, found)/],
      ['member', /^.*?(?:method|field|item|variant) (?:named )?`(?<subject>\w+)/],
      ['undefined', /cannot find \w+ `(?<subject>\w+)` in this scope/],
      ['shape', /unresolved import|not covered|in (?:crate|module)/],
      MISUSE,
    ],
  },
  runtime: { kinds: [['key', /missing field `(?<subject>\w+)`/]] },
  builtIns,
  holder: /(?:found for [a-z ]+|on type) `&?(?:mut )?(?:\w+::)*(\w+)/,
  suggestion: /`(\w+)` with a similar name/,
};
