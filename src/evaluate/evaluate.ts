import type { Evaluation, Execution } from '../instance/evaluation.ts';
import type { Instance, PatchSet } from '../instance/instance.ts';
import { secondsSince } from '../sandbox/deadline.ts';
import type { Session } from '../sandbox/sandbox.ts';
import { runBuilds } from '../workspace/builds.ts';
import { type Layout, layOut, withHiddenTests, writerFor } from '../workspace/layout.ts';
import type { Workbench } from '../workspace/workbench.ts';
import type { CachePolicy, EvaluationCache } from './cache.ts';
import { type Cases, casesOf, runCases } from './cases.ts';
import { confirmed } from './confirm.ts';
import { type Watcher, watcherFor } from './forgery/laid-down.ts';
import { runSuite } from './suite.ts';

const NOTHING_RAN: Execution = { format: 1, builds: [], services: [], suites: [], tests: {}, seconds: 0 };

export interface EvaluateOptions extends CachePolicy {
  cache: EvaluationCache;
  signal: AbortSignal;
  /** Where they have been read already. */
  cases?: Cases;
  /** Holds the builds and suites back until there is room for them. The environment starts and ends outside it. */
  inTurn?: <T>(work: () => Promise<T>) => Promise<T>;
}

/** The outcome of every test, with these patches and the hidden tests, in a fresh environment. */
export async function evaluate(bench: Workbench, patches: PatchSet, options: EvaluateOptions): Promise<Evaluation> {
  return evaluateLayout(bench, await withHiddenTests(bench, await layOut(bench, patches)), options);
}

/** `layout` holds the hidden tests already. */
export async function evaluateLayout(bench: Workbench, layout: Layout, options: EvaluateOptions): Promise<Evaluation> {
  const { invalidPatches, touched, setAside } = layout;
  const execution =
    invalidPatches.length > 0
      ? NOTHING_RAN
      : await options.cache.get(bench, layout, options, async () => {
          const cases = options.cases ?? (await casesOf(bench.instance));
          return confirmed(() => execute(bench, layout, cases, options));
        });
  return { ...execution, invalidPatches, touched, setAside };
}

async function execute(
  bench: Workbench,
  layout: Layout,
  cases: Cases,
  { signal, inTurn = (work) => work() }: EvaluateOptions,
): Promise<Execution> {
  const writeFiles = await writerFor(layout);
  const findAltered = await watcherFor(bench, layout);
  const session = await bench.environment.open({ signal });
  try {
    await writeFiles(session);
    const execution = await inTurn(() => runSteps(bench.instance, cases, session, findAltered));
    await session.halt();
    return execution;
  } finally {
    await session.close();
  }
}

async function runSteps(instance: Instance, cases: Cases, session: Session, findAltered: Watcher): Promise<Execution> {
  const start = performance.now();
  const builds = await runBuilds(instance, session);
  // A build could alter a test for the compiler's sake, and a suite put it back.
  const altered = builds.length > 0 ? await findAltered(session) : [];
  await session.services.start();
  const suites: Execution['suites'] = [];
  const tests: Execution['tests'] = {};
  for (const suite of instance.manifest.suites) {
    const seconds = instance.manifest.limits.testSeconds;
    const result = await (suite.format === 'cases'
      ? runCases(session, suite, cases.get(suite.name) ?? [], seconds)
      : runSuite(session, suite, seconds));
    suites.push(result.suite);
    Object.assign(tests, result.tests);
  }
  const services = await session.services.states();
  const all = [...new Set([...altered, ...(await findAltered(session))])];
  return {
    format: 1,
    builds,
    services,
    suites,
    tests,
    ...(all.length > 0 && { altered: all }),
    seconds: secondsSince(start),
  };
}
