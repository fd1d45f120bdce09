import type { Diagnostics } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  builtIns,
  holder: /location: (?:class|interface|variable \w+ of type) (?:\w+\.)*(\w+)/,
};
