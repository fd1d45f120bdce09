import { firstFew } from '../common/text.ts';
import { hunksOf, readDiff } from '../git/diff.ts';
import { cellKey } from '../instance/cells.ts';
import { InfrastructureError, InputError } from '../instance/errors.ts';
import { type Evaluation, GRADER_VERSION, suiteOf } from '../instance/evaluation.ts';
import { gapBehind } from '../instance/gaps.ts';
import { changedRepos, type Instance, type Patches } from '../instance/instance.ts';
import { hasReplayReference, REPLAY_NOTE } from '../instance/replay.ts';
import { repoOfSuite } from '../instance/stages.ts';
import { isKept, type Rule, type Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { CellRunner, type Progress, type Runs } from './cells.ts';
import { decideCounted } from './counted.ts';
import { describeFailing, failingOf, failuresOf, type HiddenFile, isSurelyAdded, skipsOf } from './failing.ts';
import { decideListed } from './listed.ts';
import { decide, type Findings, NO_FINDINGS, referenceFault } from './verdict.ts';

const DEFAULT_REPEAT = 3;

export interface VerifyOptions {
  repeat?: number;
  rule?: Rule;
  /** Rejects on one run of each cell. Only an instance that passes that gets its repeats. */
  screen?: boolean;
  onProgress?: Progress;
}

/** Evaluates the cells and gives the verdict. An infrastructure failure gives the verdict `error`; bad input throws. */
export async function verifyInstance(
  instance: Instance,
  executor: Executor,
  options: VerifyOptions = {},
): Promise<Verification> {
  const { repeat = DEFAULT_REPEAT, rule = 'lockstep' } = options;
  if (options.screen && repeat > 1) {
    const once = await verifyInstance(instance, executor, { ...options, repeat: 1 });
    // A reference that breaks once in a while is no cause to reject.
    if (!isKept(once.verdict) && once.verdict !== 'broken-reference') return once;
  }
  try {
    const { environment, warnings, hiddenTests } = await executor.prepare(instance);
    const changed = changedRepos(instance);
    let asked: string[] | undefined;
    const runs = await new CellRunner(instance, executor, repeat, options.onProgress).run(async (soFar) => {
      if (isKept(findingsOf(instance, rule, soFar).verdict)) asked = await executor.uncheckedSuites(instance);
    });
    const findings = findingsOf(instance, rule, runs);
    const whole = runs.get(cellKey(changed)) ?? [];
    const [failures, skips] = [failuresOf(whole), isKept(findings.verdict) ? [] : skipsOf(whole)];
    const hidden = failures.length + skips.length > 0 ? await hiddenFilesOf(instance, executor, hiddenTests) : [];
    const gap = gapBehind(instance, findings, addedAmong(skips, instance, hidden));
    if (gap) return record(instance, options, environment, { ...findings, verdict: 'error', reason: gap });
    if (environment.sandbox === 'local') checkPortsWereFree(instance, whole);
    // A broken reference leaves tests unreported.
    if (!referenceFault(whole)) checkWaiversMatch(instance, [...runs.values()].flat());
    const single = repeat === 1 ? ['Each cell ran once, so a flaky test cannot be told from a real one.'] : [];
    const failing = failingOf(failures, hidden);
    const unchecked = isKept(findings.verdict) ? (asked ?? (await executor.uncheckedSuites(instance))) : [];
    return record(instance, options, environment, {
      ...findings,
      ...(unchecked.length > 0 && { unchecked }),
      warnings: [
        ...(failing ? [describeFailing(failing)] : []),
        ...warnings,
        ...findings.warnings,
        ...describeUnchecked(unchecked),
        ...single,
        ...(hasReplayReference(instance.manifest) ? [REPLAY_NOTE] : []),
      ],
      ...(failing && { failing }),
    });
  } catch (error) {
    if (error instanceof InfrastructureError) return errorVerification(instance, error.message, options);
    throw error;
  }
}

function findingsOf(instance: Instance, rule: Rule, runs: Runs): Findings {
  const { kind, graded, testCount, suites, waive = {} } = instance.manifest;
  const homes = new Map(suites.map((suite) => [suite.name, repoOfSuite(suite)]));
  const question = { kind, rule, changed: changedRepos(instance), waived: Object.keys(waive), homes };
  if (testCount) return decideCounted(question, runs, testCount);
  if (graded) return decideListed(question, runs, graded, suites);
  return decide(question, (patched) => runs.get(cellKey(patched)) ?? []);
}

function addedAmong(tests: readonly string[], { manifest }: Instance, hidden: readonly HiddenFile[]): string[] {
  const counted = tests.filter((id) => !Object.hasOwn(manifest.waive ?? {}, id));
  return manifest.suites.flatMap((suite) => {
    const files = hidden.filter(({ repo }) => repo === repoOfSuite(suite));
    return counted.filter((id) => suiteOf(id) === suite.name && isSurelyAdded(id, files));
  });
}

function checkWaiversMatch({ dir, manifest }: Instance, runs: readonly Evaluation[]): void {
  const unknown = Object.keys(manifest.waive ?? {}).filter((id) => !runs.some(({ tests }) => Object.hasOwn(tests, id)));
  if (unknown.length === 0) return;
  const named = firstFew(unknown.map((id) => JSON.stringify(id)));
  throw new InputError(`${dir}/instance.yaml: waive: no test has the id ${named}. \`verify --json\` lists the ids.`);
}

function describeUnchecked(suites: readonly string[]): string[] {
  const why = 'Lockstep could not make their tests fail, as when it does not know their language';
  return suites.length > 0 ? [`A forged report would be believed in these suites: ${suites.join(', ')}. ${why}.`] : [];
}

export function errorVerification(instance: Instance, reason: string, options: VerifyOptions = {}): Verification {
  return record(instance, options, null, { ...NO_FINDINGS, verdict: 'error', reason });
}

function record(
  instance: Instance,
  options: VerifyOptions,
  environment: Verification['environment'],
  findings: Findings & Pick<Verification, 'failing' | 'unchecked'>,
): Verification {
  const { verdict, reason, ...rest } = findings;
  return {
    format: 1,
    id: instance.id,
    verdict,
    reason,
    digest: instance.digest,
    codeDigest: instance.codeDigest,
    grader: GRADER_VERSION,
    environment,
    rule: options.rule ?? 'lockstep',
    repeat: options.repeat ?? DEFAULT_REPEAT,
    changed: changedRepos(instance),
    ...(instance.manifest.waive && { waived: instance.manifest.waive }),
    ...rest,
    challenges: [],
  };
}

async function hiddenFilesOf(instance: Instance, executor: Executor, hiddenTests: Patches): Promise<HiddenFile[]> {
  const files: HiddenFile[] = [];
  for (const [repo, patch] of Object.entries(hiddenTests)) {
    const diffs = readDiff(patch).filter(({ change }) => change !== 'deleted');
    const before = await executor.sources(instance, repo, undefined, (file) => diffs.some(({ path }) => path === file));
    for (const diff of diffs) {
      const added = hunksOf(diff).flatMap(({ lines }) => lines.filter((line) => line.startsWith('+')));
      files.push({ repo, path: diff.path, before: before.get(diff.path) ?? '', added: added.join('\n') });
    }
  }
  return files;
}

/** Local services share one loopback, where Docker gives each its own. A clash there is not the instance's fault. */
function checkPortsWereFree({ id }: Instance, runs: readonly Evaluation[]): void {
  const clash = runs
    .flatMap(({ services }) => services)
    .find(({ ok, log }) => !ok && /EADDRINUSE|address already in use/i.test(log));
  if (clash) throw new InfrastructureError(`${id} needs Docker: the port of the service ${clash.name} is taken`);
}
