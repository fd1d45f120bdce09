import { filesByKey, firstFound, type RowRules } from '../shared/listed.ts';
import { TEST_SOURCE } from './ecosystem/suites.ts';

const inModule = (file: string): string => file.replace(/^(.*?\/)??(?=src\/test)/, '');

/** Its class, with and without the package, and what else a report may name: other classes, methods, display names. */
function namesIn(text: string, file: string): string[] {
  const qualified = inModule(file).replace(TEST_SOURCE, '$1').replaceAll('/', '.');
  const others = [...text.matchAll(/\b(?:class|void|fun|def) +(\w+)|@DisplayName\("(.*?)"/g)];
  return [qualified, qualified.replace(/.*\./, ''), ...others.map(([, name, shown]) => name ?? shown ?? '')];
}

export const rows: RowRules = {
  plainName: (name) => name.replace(/\(\)$/, ''),
  locator(snapshot) {
    const naming = filesByKey(snapshot, (file) => TEST_SOURCE.test(inModule(file)), namesIn);
    return (name) => {
      const qualified = name.match(/(?:[a-z_]\w*\.)+[A-Z]\w*/g) ?? [];
      return firstFound([...qualified, ...name.split(/ > |::?|#/), ...(name.match(/\w+/g) ?? [])], naming);
    };
  },
};
