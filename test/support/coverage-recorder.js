// Under `npm run coverage`, the compiled command loads this first. It notes which of our code the process ran.
// NODE_V8_COVERAGE would also store every dependency's counts and source maps, and reach the processes under test.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';

const DIST = new URL('./dist/', import.meta.url).href;

const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

process.on('exit', () => {
  session.post('Profiler.takePreciseCoverage', (error, coverage) => {
    if (error) throw error;
    const result = coverage.result.filter(({ url }) => url.startsWith(DIST));
    writeFileSync(new URL(`./coverage/${randomUUID()}.json`, import.meta.url), JSON.stringify({ result }));
  });
});
