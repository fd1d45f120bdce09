import type { Diagnostics } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  builtIns,
  holder: /'(\w+)'(?: object)? has no attribute/,
  suggestion: /Did you mean: '(\w+)'/,
};
