import { type Case, caseSchema } from '../instance/case.ts';
import { InputError } from '../instance/errors.ts';
import type { Suite } from '../instance/manifest.ts';
import { readRecords } from './records.ts';

/** The cases of each suite in the format `cases`, by its name. */
export async function readCases(file: string, suites: readonly Suite[]): Promise<Map<string, Case[]>> {
  const bySuite = new Map(
    suites.flatMap(({ name, format }) => (format === 'cases' ? [[name, new Map<string, Case>()]] : [])),
  );
  for (const { value, where } of await readRecords(file, caseSchema, 'name')) {
    for (const suite of value.suite === undefined ? bySuite.keys() : [value.suite]) {
      const cases = bySuite.get(suite);
      if (!cases) throw new InputError(`${where}: there is no suite "${suite}" in the format cases`);
      if (cases.has(value.name)) throw new InputError(`${where}: another case is named "${value.name}" too`);
      cases.set(value.name, value);
    }
  }
  const [bare] = [...bySuite].find(([, cases]) => cases.size === 0) ?? [];
  if (bare !== undefined) throw new InputError(`${file}: it has no case for the suite "${bare}"`);
  return new Map([...bySuite].map(([suite, cases]) => [suite, [...cases.values()]]));
}
