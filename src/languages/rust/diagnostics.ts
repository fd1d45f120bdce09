import type { Diagnostics } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  builtIns,
  holder: /(?:found for [a-z ]+|on type) `&?(?:mut )?(?:\w+::)*(\w+)/,
  suggestion: /`(\w+)` with a similar name/,
};
