import { CsvError, type Info, parse } from 'csv-parse/sync';
import { InputError } from '../instance/errors.ts';
import type { Located } from '../store/records.ts';

const ID_COLUMN = /(?:^|[,;\t|])[ "]*instance[ _-]?id[ "]*(?:[,;\t|]|$)/i;
/** Titles and blank rows may stand above the header. */
const LINES_ABOVE_HEADER = 20;

const columnName = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[ -]+/g, '_')
    .replace(/^instanceid$/, 'instance_id');

/** The rows of a CSV file by column name, less their empty cells, with whichever delimiter its header uses. */
export function readTable(text: string, file: string): Located<Record<string, string>>[] {
  const lines = text.split('\n', LINES_ABOVE_HEADER);
  const above = lines.findIndex((line) => ID_COLUMN.test(line));
  const header = lines[above];
  if (header === undefined) throw new InputError(`${file}: found no header with the column instance_id`);
  const [delimiter] = [',', ';', '\t', '|'].sort((a, b) => header.split(b).length - header.split(a).length);
  const body = text.slice(lines.slice(0, above).join('\n').length + Math.sign(above));
  let rows: { record: string[]; info: Info }[];
  try {
    const options = {
      delimiter,
      info: true,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      skip_records_with_empty_values: true,
    };
    rows = parse(body, options) as never;
  } catch (error) {
    throw error instanceof CsvError ? new InputError(`${file}: this is not valid CSV (${error.message})`) : error;
  }
  const columns = rows[0]?.record.map(columnName) ?? [];
  const repeated = columns.find((name, index) => name !== '' && columns.indexOf(name) < index);
  if (repeated) throw new InputError(`${file}:${above + 1}: the column ${repeated} appears twice`);
  return rows.slice(1).flatMap(({ record, info }) => {
    const where = `${file}:${info.lines + above}`;
    if (record.map(columnName).join() === columns.join()) return [];
    if (record.slice(columns.length).some(Boolean))
      throw new InputError(`${where}: this row has more cells than the header`);
    const cells = record.flatMap((cell, index) => (cell.trim() === '' ? [] : [[columns[index], cell]]));
    return [{ value: Object.fromEntries(cells), where }];
  });
}
