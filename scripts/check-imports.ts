import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** A folder of src/ may import only from the folders after it. */
const LAYERS = `cli index.ts api author derive exchange build mine report audit run classify verify jobs
  attempt evaluate workspace analysis sandbox languages model suites git store instance common`.split(/\s+/);

const root = process.argv[2] ?? 'src';
const rank = (file: string): number => LAYERS.indexOf(file.split(path.sep)[0] ?? '');
const faults: string[] = [];

for (const file of readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'))) {
  if (rank(file) < 0) faults.push(`${file} is in no known layer`);
  const source = readFileSync(path.join(root, file), 'utf8');
  for (const [, specifier = ''] of source.matchAll(/(?:from|import)\s*\(?\s*'(\.[^']*\.ts)'/g)) {
    const target = path.join(path.dirname(file), specifier);
    if (rank(target) < rank(file)) faults.push(`${file} imports ${target}, which is above it`);
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
