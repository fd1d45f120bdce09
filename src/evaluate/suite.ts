import { readFile } from 'node:fs/promises';
import path from 'node:path/posix';
import type { Execution } from '../instance/evaluation.ts';
import type { Suite } from '../instance/manifest.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { randomId } from '../store/files.ts';
import { packagePath } from '../store/package.ts';
import { parseReports } from '../suites/parse.ts';
import type { ParsedReport } from '../suites/report.ts';

const MAX_REPORT_MIB = 200;
const SECONDS_PER_TEST = 90;
const REPORTER = 'node-reporter.mjs';

export interface SuiteResult {
  suite: Execution['suites'][number];
  tests: Execution['tests'];
}

/** Runs a suite and reads its report on the host. Its output and exit status decide nothing. */
export async function runSuite(session: Session, suite: Suite, timeoutSeconds: number): Promise<SuiteResult> {
  // A name that no build or earlier suite could have planted a report under.
  const REPORT = `${session.scratch}/report-${randomId()}`;
  const LOCKSTEP_NODE_REPORTER = `${session.scratch}/${REPORTER}`;
  if (suite.format === 'node') {
    await session.write(session.scratch, [
      { path: REPORTER, content: await readFile(packagePath(`assets/${REPORTER}`)) },
    ]);
  }
  // For the runners that `build` sets up. The instance's own value comes first.
  const perTest = Math.ceil(Math.min(SECONDS_PER_TEST, timeoutSeconds / 2));
  const limit = `export LOCKSTEP_TEST_SECONDS="\${LOCKSTEP_TEST_SECONDS:-${perTest}}"; `;
  const result = await session.exec(limit + scriptOf(suite), {
    dir: suite.dir,
    timeoutSeconds,
    env: { REPORT, LOCKSTEP_NODE_REPORTER },
  });
  const { readable, tests, ...found } = await readReport(session, suite, REPORT);
  const ended = !found.cutShort && result.exitCode !== null;
  if (!ended) found.lastTest ??= Object.keys(tests).at(-1);
  return { suite: { name: suite.name, reported: readable, ...found, ...result }, tests };
}

/** A `node` suite that names no reporter gets ours. */
function scriptOf({ format, run }: Suite): string {
  if (format !== 'node' || /LOCKSTEP_NODE_REPORTER|--test-reporter\b(?!-)/.test(run)) return run;
  const flags = [String.raw`--test-reporter=\"$LOCKSTEP_NODE_REPORTER\"`];
  if (!run.includes('--test-reporter-destination')) flags.push(String.raw`--test-reporter-destination=\"$REPORT\"`);
  return `export NODE_OPTIONS="$NODE_OPTIONS ${flags.join(' ')}"\n${run}`;
}

async function readReport(session: Session, suite: Suite, report: string): Promise<ParsedReport> {
  const files = await session.read(report, MAX_REPORT_MIB * 1024 * 1024);
  if (files === 'too-large') return { readable: false, tests: {}, problem: `the report is over ${MAX_REPORT_MIB} MiB` };
  if (files.length === 0) return { readable: false, tests: {}, problem: 'nothing was written to $REPORT' };
  const { workspace } = session;
  const texts = files.map((file) => ({ name: file.path, text: file.content.toString() }));
  return parseReports(suite.format, texts, { suite: suite.name, dir: path.resolve(workspace, suite.dir), workspace });
}
