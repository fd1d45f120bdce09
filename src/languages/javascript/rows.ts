import type { RowRules } from '../shared/listed.ts';

export const rows: RowRules = {
  logFormats: { log: ['jest', 'jest_json', 'vitest', 'immutable_js'], tap: ['tap'] },
};
