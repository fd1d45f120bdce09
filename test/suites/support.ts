import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { packagePath } from '../../src/store/package.ts';
import { parseReports } from '../../src/suites/parse.ts';
import { folder } from '../support/files.ts';

export const CONTEXT = { suite: 's', dir: '/workspace/app', workspace: '/workspace' };

export const parse = (format, text, context = CONTEXT) => parseReports(format, [{ name: '', text }], context);

/** `{ id less its suite: status }`, with a "!" after the status of a test that was never reached. */
export function statuses({ tests }) {
  const entries = Object.entries(tests).map(([id, test]) => [id.slice(3), test.status + (test.unreached ? '!' : '')]);
  return Object.fromEntries(entries);
}

/** Runs a real test runner on the files, and reads what it wrote to $REPORT. */
export async function runSuite(format, command, files) {
  const entries = Object.entries({ 'package.json': '{}', ...files }).map(([name, text]) => [`app/${name}`, text]);
  const workspace = realpathSync(folder(Object.fromEntries(entries)));
  const context = { suite: 's', dir: path.join(workspace, 'app'), workspace };
  const report = path.join(workspace, 'report');
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VITEST|NODE_)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${packagePath('node_modules/.bin')}:${process.env.PATH}`,
    NODE_PATH: packagePath('node_modules'),
    LOCKSTEP_NODE_REPORTER: packagePath('assets/node-reporter.mjs'),
    REPORT: report,
  };
  const { stderr } = spawnSync('sh', ['-c', command], { cwd: context.dir, env, encoding: 'utf8' });
  if (!existsSync(report)) throw new Error(`No report was written: ${stderr}`);
  const text = readFileSync(report, 'utf8');
  return { ...(await parse(format, text, context)), text, context };
}

/** A report that is cut anywhere may lose tests, but must not pass one that did not pass. */
export async function passesInventedByCutting(format, { text, context, tests }) {
  const invented = new Set();
  const step = Math.ceil(text.length / 400);
  for (let length = 0; length < text.length; length += step) {
    const cut = await parse(format, text.slice(0, length), context);
    for (const [id, { status }] of Object.entries(cut.tests)) {
      if (status === 'passed' && id in tests && tests[id].status !== 'passed') invented.add(id);
    }
  }
  return [...invented];
}
