import type { Evaluation, Execution } from '../instance/evaluation.ts';
import type { PatchSet } from '../instance/instance.ts';
import { secondsSince } from '../sandbox/deadline.ts';
import { runBuilds } from '../workspace/builds.ts';
import { type Layout, layOut, withHiddenTests, writerFor } from '../workspace/layout.ts';
import type { Workbench } from '../workspace/workbench.ts';
import type { CachePolicy, EvaluationCache } from './cache.ts';
import { casesOf, runCases } from './cases.ts';
import { runSuite } from './suite.ts';

const NOTHING_RAN: Execution = { format: 1, builds: [], services: [], suites: [], tests: {}, seconds: 0 };

export interface EvaluateOptions extends CachePolicy {
  cache: EvaluationCache;
  signal: AbortSignal;
}

/** The outcome of every test, with these patches and the hidden tests, in a fresh environment. */
export async function evaluate(bench: Workbench, patches: PatchSet, options: EvaluateOptions): Promise<Evaluation> {
  const layout = await withHiddenTests(bench, await layOut(bench, patches));
  const { invalidPatches, touched, setAside } = layout;
  const execution =
    invalidPatches.length > 0
      ? NOTHING_RAN
      : await options.cache.get(bench, layout, options, async () => {
          const first = await execute(bench, layout, options.signal);
          // Once may be the machine's doing. Twice, it is the code under test that kills its environment.
          return (first.lost ? await execute(bench, layout, options.signal) : first).execution;
        });
  return { ...execution, invalidPatches, touched, setAside };
}

async function execute(
  bench: Workbench,
  layout: Layout,
  signal: AbortSignal,
): Promise<{ execution: Execution; lost: boolean }> {
  const { instance, environment } = bench;
  const start = performance.now();
  const writeFiles = await writerFor(layout);
  const session = await environment.open({ signal });
  try {
    await writeFiles(session);
    const builds = await runBuilds(instance, session);
    await session.services.start();
    const suites: Execution['suites'] = [];
    const tests: Execution['tests'] = {};
    for (const suite of instance.manifest.suites) {
      const seconds = instance.manifest.limits.testSeconds;
      const result = await (suite.format === 'cases'
        ? runCases(session, suite, await casesOf(instance, suite), seconds)
        : runSuite(session, suite, seconds));
      suites.push(result.suite);
      Object.assign(tests, result.tests);
    }
    const services = await session.services.states();
    const { lost } = session;
    await session.halt();
    return {
      execution: { format: 1, builds, services, suites, tests, seconds: secondsSince(start) },
      lost,
    };
  } finally {
    await session.close();
  }
}
