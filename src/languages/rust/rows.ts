import { filesByKey, firstFound, type RowRules } from '../shared/listed.ts';

const isRust = (file: string): boolean => file.endsWith('.rs');

export const rows: RowRules = {
  logFormats: { cargo: ['cargo'] },
  plainName: (name) => name.replace(/ \(line \d+\)$/, ''),
  locator(snapshot) {
    const defining = filesByKey(snapshot, isRust, (text) => text.match(/(?<=\bfn )\w+/g) ?? []);
    const mentioning = filesByKey(snapshot, isRust, (text) => text.match(/\w+/g) ?? []);
    return (name) => {
      const path = name.split('::').reverse();
      const found = defining(path[0] ?? '');
      // A macro may write the function, or make up its name inside a module.
      return found.length > 0 ? found : firstFound(path, mentioning);
    };
  },
};
