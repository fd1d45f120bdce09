import { type Candidate, candidateSchema } from '../instance/candidate.ts';
import { InputError } from '../instance/errors.ts';
import { type Located, readRecords } from '../store/records.ts';

/** The candidates of these files. One that is listed twice counts once. */
export async function readCandidates(sources: readonly string[]): Promise<Candidate[]> {
  const byId = new Map<string, Located<Candidate>>();
  for (const file of sources) {
    for (const record of await readRecords(file, candidateSchema, 'id')) {
      const { id, repos } = record.value;
      // Ids become folder names, which some file systems compare without case.
      const twin = byId.get(id.toLowerCase());
      if (!twin) byId.set(id.toLowerCase(), record);
      else if (JSON.stringify(twin.value.repos) !== JSON.stringify(repos)) {
        throw new InputError(`${record.where}: the id "${id}" is also that of another change, at ${twin.where}`);
      }
    }
  }
  return [...byId.values()].map(({ value }) => value);
}
