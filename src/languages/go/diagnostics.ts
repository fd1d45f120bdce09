import type { Diagnostics } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  builtIns,
  holder: /\(type \*?(?:\w+\.)?(\w+)\S* has no field or method/,
  suggestion: /but does have (?:field |method )?(\w+)/,
};
