// Writes the tables of docs/catalogue.md from the rows in mining/. With --check, it only says whether they are current.
import { readFile, writeFile } from 'node:fs/promises';
import { readSet } from '../../src/api/sets.ts';
import { readEntries, readTries } from './rows.ts';
import { tablesOf, withTables } from './tables.ts';

const PAGE = 'docs/catalogue.md';

const { entries: core } = await readSet('lockstep:core', 'mining/catalogue.jsonl');
const page = await readFile(PAGE, 'utf8');
const written = withTables(page, tablesOf(await readEntries('mining'), core, await readTries('mining')));
if (!process.argv.includes('--check')) await writeFile(PAGE, written);
else if (written !== page) {
  console.error(`${PAGE} does not match the catalogue. Run: npx tsx scripts/catalogue/sheet.ts`);
  process.exitCode = 1;
}
