import { filesByKey, firstFound, type RowRules } from '../shared/listed.ts';
import { isGoTest, testsIn } from './ecosystem/source.ts';

export const rows: RowRules = {
  logFormats: { log: ['gotest'] },
  locator(snapshot) {
    const defining = filesByKey(snapshot, isGoTest, (text) => testsIn(text).keys());
    // A package may come before the function's name, and subtests after it.
    return (name) => firstFound(name.split(/[^\p{L}\p{N}_]+/u), defining);
  },
};
