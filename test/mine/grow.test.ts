import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { readEntries, readTries } from '../../scripts/catalogue/rows.ts';
import { candidatesFile, wireAndGateway } from '../build/support.ts';
import { folder } from '../support/files.ts';
import { hasBubblewrap } from '../support/machine.ts';

test.skipIf(!hasBubblewrap)(
  'the queue writes a row for a joint change, and tries again only what got no verdict',
  async () => {
    const tried = [
      { id: 'slow', family: 'wires', outcome: 'too slow', seconds: 900 },
      { id: 'decided', family: 'wires', outcome: 'single-repo', seconds: 5 },
    ];
    const into = folder({ 'tried.jsonl': tried.map((line) => `${JSON.stringify(line)}\n`).join('') });
    const repos = wireAndGateway();
    const file = candidatesFile({ id: 'decided', repos }, { id: 'slow', repos }, { id: 'twin', repos });
    const flags = ['--work', folder(), '--into', into, '--family', 'wires', '--sandbox', 'local', '--again'];
    await promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/catalogue/grow.ts', file, ...flags]);

    expect(await readTries(into)).toMatchObject([tried[1], { id: 'slow', outcome: 'joint' }]);
    const rows = await readEntries(into);
    expect(rows).toMatchObject([{ id: 'slow', repeat: 3, languages: ['javascript'], targets: { count: 1 } }]);
    expect(JSON.stringify(rows)).not.toContain(repos[0].url);
  },
);
