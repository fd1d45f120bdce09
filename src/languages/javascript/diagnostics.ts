import type { Diagnostics } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

export const diagnostics: Diagnostics = {
  builtIns,
  holder: /does not exist on type '(?:typeof )?(\w+)(?:<.*>)?'/,
  suggestion: /Did you mean '(\w+)'/,
};
