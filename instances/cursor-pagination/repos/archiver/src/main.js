import { readFileSync } from 'node:fs';
import { Table } from 'recordstore';
import { archive, countByStatus } from './archive.js';
import { parseOptions } from './options.js';

const table = new Table(JSON.parse(readFileSync(0, 'utf8')));
archive(table, (ticket) => console.log(JSON.stringify(ticket)), parseOptions(process.argv.slice(2)));
console.error('left in the table:', countByStatus(table));
