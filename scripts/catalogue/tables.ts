import { groupBy, sum } from '../../src/common/collections.ts';
import { CATEGORIES } from '../../src/instance/manifest.ts';
import { percent } from '../../src/report/numbers.ts';
import { mean, rateInterval } from '../../src/report/statistics.ts';
import type { Entry, Try } from './rows.ts';

type Line = (string | number)[];

/** As its authors published them. */
const CROSSSWE = { instances: 171, repositories: 165, languages: 13, crossLanguage: 55 };
const SIZES = { 'Under 50': 50, '50 to 199': 200, '200 to 999': 1000, '1,000 or more': Number.POSITIVE_INFINITY };

function table(head: readonly string[], lines: readonly Line[], words = 1): string {
  const rule = head.map((_, index) => (index < words ? '---' : '--:'));
  return [`| ${head.join(' | ')} |`, `|${rule.join('|')}|`, ...lines.map((line) => `| ${line.join(' | ')} |`)].join(
    '\n',
  );
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)] ?? 0;
}

const distinctIn = (rows: readonly Entry[], values: (row: Entry) => string[]): string[] =>
  [...new Set(rows.flatMap(values))].sort();

/** TypeScript and JavaScript call each other as one language does. */
const crosses = ({ languages }: Entry): boolean =>
  new Set(languages.map((name) => (name === 'typescript' ? 'javascript' : name))).size > 1;

function sizeOf({ changedLines = 0 }: Entry): string[] {
  const [band] = Object.entries(SIZES).find(([, bound]) => changedLines < bound) ?? [];
  return band ? [band] : [];
}

/** The tables of docs/catalogue.md, by name. */
export function tablesOf(
  full: readonly Entry[],
  core: readonly Entry[],
  tries: readonly Try[],
): Record<string, string> {
  const both = (measure: (rows: readonly Entry[]) => number): number[] => [measure(full), measure(core)];
  const count = (holds: (row: Entry) => unknown): number[] => both((rows) => rows.filter(holds).length);
  const kinds = (values: (row: Entry) => string[]): number[] => both((rows) => distinctIn(rows, values).length);
  const by = (head: string, values: (row: Entry) => string[], all = distinctIn(full, values)): string =>
    table(
      [head, '`full`', '`core`'],
      all.map((value) => [value, ...count((row) => values(row).includes(value))]),
    );
  const families = [...groupBy(full, ({ family }) => family)].sort(([, a], [, b]) => b.length - a.length);
  return {
    'make-up': table(
      ['', '`full`', '`core`', 'CrossSWE'],
      [
        ['Changes', ...count(() => true), CROSSSWE.instances],
        ['Repositories', ...kinds(({ repos }) => repos.map(({ repo }) => repo)), CROSSSWE.repositories],
        ['Languages', ...kinds(({ languages }) => languages), CROSSSWE.languages],
        ['Cross languages', ...count(crosses), CROSSSWE.crossLanguage],
        ['Families', ...kinds(({ family }) => [family]), ''],
        ['With a service', ...count(({ services }) => services), ''],
        ['Of three or more repositories', ...count(({ repos }) => repos.length > 2), ''],
        ['Marked as joint only through compilation', ...count(({ join }) => join === 'compilation'), ''],
        ['Share a change with another row', ...count(({ sharesWith }) => sharesWith), ''],
      ],
    ),
    families: table(
      ['Family', 'Languages', '`full`', '`core`', 'Found by `mine`'],
      families.map(([name, rows]) => [
        name,
        distinctIn(rows, ({ languages }) => languages).join(', '),
        ...count(({ family }) => family === name),
        rows.filter(({ foundBy }) => foundBy === 'mine').length,
      ]),
      2,
    ),
    categories: by('Category', ({ category }) => (category ? [category] : []), [...CATEGORIES]),
    sizes: by('Lines of source changed', sizeOf, Object.keys(SIZES)),
    years: by('Landed in', ({ landedAt }) => [landedAt.slice(0, 4)]),
    licences: by('Has a repository under', ({ licenses = [null] }) => licenses.map((name) => name ?? 'not recognised')),
    funnel: funnelOf(tries),
    blind: blindOf(full),
  };
}

function funnelOf(tries: readonly Try[]): string {
  const groups = [...groupBy(tries, ({ outcome }) => outcome)].sort(([, a], [, b]) => b.length - a.length);
  const line = (name: string, some: readonly Try[]): Line => {
    const seconds = some.map((each) => each.seconds);
    return [name, some.length, median(seconds), Math.round(sum(seconds) / 60)];
  };
  const lines = [...groups.map(([outcome, some]) => line(`\`${outcome}\``, some)), line('All', tries)];
  return table(['Outcome', 'Candidates', 'Median seconds', 'Minutes in all'], lines);
}

function blindOf(rows: readonly Entry[]): string {
  const trials = rows.flatMap(({ blind }) => blind ?? []);
  const rates = trials.map(({ attempts, resolved }) => ({ rate: resolved / attempts, attempts }));
  const { low = 0, high = 0 } = rateInterval(rates) ?? {};
  const shown = (share: number | null): string => `${percent(share, 1)}%`;
  const passAt1 = shown(mean(rates.map(({ rate }) => rate)));
  const attempts = sum(trials.map((trial) => trial.attempts));
  const line = [trials.length, attempts, passAt1, `${shown(low)} to ${shown(high)}`];
  return table(['Rows', 'Blind trials', 'Pass@1', '95% interval'], [line], 0);
}

/** Each table stands after a comment that names it. */
export function withTables(page: string, tables: Record<string, string>): string {
  return page.replace(/^(<!-- table: ([\w-]+) -->\n)(\|.*\n)*/gm, (_, marker: string, name: string) => {
    if (!tables[name]) throw new Error(`There is no table "${name}".`);
    return `${marker}${tables[name]}\n`;
  });
}
