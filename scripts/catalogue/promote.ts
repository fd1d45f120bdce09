// Gives rows the tasks that `author` wrote for their instances, with what `audit` made of the blind trials:
//   npx tsx scripts/catalogue/promote.ts INSTANCE... [--into mining]
import { parseArgs } from 'node:util';
import { readAudit } from '../../src/audit/audit-record.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { readVerification } from '../../src/verify/stored.ts';
import { promoted } from './promotion.ts';
import { readEntries, writeEntries } from './rows.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { into: { type: 'string', default: 'mining' } },
});

for (const dir of positionals) {
  const instance = await loadInstance(dir);
  const entries = await readEntries(values.into);
  const entry = entries.find(({ id }) => id === instance.id);
  const [verification, audit] = [await readVerification(instance), await readAudit(instance)];
  const result = promoted(entry, instance.manifest, verification, audit?.solvable);
  if (typeof result === 'string') {
    console.error(`${dir}: ${result}`);
    process.exitCode = 1;
    continue;
  }
  await writeAtomically(`${values.into}/tasks/${result.id}.md`, instance.task);
  await writeEntries(
    values.into,
    entries.map((each) => (each === entry ? result : each)),
  );
  console.log(`${result.id}: ${result.solvable}`);
}
