import type { Candidate } from '../instance/candidate.ts';
import { InputError } from '../instance/errors.ts';
import type { Located } from '../store/records.ts';
import type { PullRequestOptions } from './from-pull-requests/index.ts';
import { type Row, readRows } from './rows.ts';

const URL_LIKE = /^https?:\/\//;

/** The candidates that are given, those of the files, and the one change that the pull requests make. */
export async function readCandidates(
  given: readonly (string | Candidate)[],
  options: PullRequestOptions,
): Promise<Row[]> {
  const sources = given.filter((source) => typeof source === 'string');
  const records: Located<Row>[][] = [
    given.flatMap((value, at) => (typeof value === 'string' ? [] : { value, where: `sources[${at}]` })),
  ];
  for (const file of sources.filter((source) => !URL_LIKE.test(source))) {
    records.push(await readRows(file));
  }
  const urls = sources.filter((source) => URL_LIKE.test(source));
  if (urls.length > 0) {
    const { candidateFromPullRequests } = await import('./from-pull-requests/index.ts');
    records.push([{ value: await candidateFromPullRequests(urls, options), where: urls.join(' ') }]);
  }
  return distinct(records.flat());
}

/** One that is listed twice counts once. */
function distinct(records: readonly Located<Row>[]): Row[] {
  const byId = new Map<string, Located<Row>>();
  for (const record of records) {
    const { id, repos } = record.value;
    // Ids become folder names, which some file systems compare without case.
    const twin = byId.get(id.toLowerCase());
    if (!twin) byId.set(id.toLowerCase(), record);
    else if (JSON.stringify(twin.value.repos) !== JSON.stringify(repos)) {
      throw new InputError(`${record.where}: the id "${id}" is also that of another change, at ${twin.where}`);
    }
  }
  return [...byId.values()].map(({ value }) => value);
}
