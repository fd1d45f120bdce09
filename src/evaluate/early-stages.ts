import { sum } from '../common/collections.ts';
import { remember } from '../common/memory.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Execution } from '../instance/evaluation.ts';
import { keyOf } from '../store/files.ts';
import type { Layout } from '../workspace/layout.ts';
import { changesOf } from '../workspace/workbench.ts';
import { noteFiles, restoreChanges, saveChanges } from './built-files.ts';
import { type CachePolicy, type EvaluationCache, keyFor } from './cache.ts';
import { keptWithin, shortagesOf } from './confirm.ts';
import { build, type Context, joined, type Step, test } from './steps.ts';

/** A quicker build is not worth saving. */
const SAVED_FROM_SECONDS = 2;

/**
 * Runs the stages of standalone repositories in one session. They cannot see later patches, so what another session did
 * with the same files, in the same repeat, is taken from the cache.
 */
export class EarlyStages {
  private readonly context: Context;
  private readonly cache: EvaluationCache;
  private readonly policy: CachePolicy;
  private readonly made: Parameters<EvaluationCache['keep']>[] = [];
  /** A build may fail by chance, and what follows it then says nothing of the files. */
  private isSound = true;

  constructor(context: Context, cache: EvaluationCache, policy: CachePolicy) {
    this.context = context;
    this.cache = cache;
    this.policy = policy;
  }

  async run(step: Step): Promise<Execution> {
    const { bench, scope } = this.context;
    const key = keyFor(bench, step.seen, this.policy.repeat);
    // A run with a scope repeats tests. The repeats with all patches show whether a build can be relied on.
    const built = await this.build(step, scope ? keyFor(bench, step.seen, 1) : key);
    this.isSound &&= built.builds.every(({ ok }) => ok);
    return joined([built, await this.test(step, key)]);
  }

  /** Call it once the session has ended well. A run that will be confirmed leaves nothing, so that the next is whole. */
  async keep(execution: Execution): Promise<void> {
    if (!this.policy.scope && shortagesOf(execution).length > 0) return;
    for (const entry of this.made) await this.cache.keep(...entry);
  }

  private async build(step: Step, stageKey: string): Promise<Execution> {
    const { bench, session } = this.context;
    const { environment, instance } = bench;
    const key = keyOf(stageKey, environment.buildId);
    const [passedOver, files] = [remember(environment, 'builds', () => new Set<string>()), keyFor(bench, step.seen, 0)];
    // On the bare host each workspace has another path, which builds write into what they make.
    const isShared =
      this.isSound &&
      environment.isolated &&
      step.repos.some((name) => instance.manifest.repos[name]?.build) &&
      isBaseOrReference(step.seen) &&
      !passedOver.has(files);
    const known = isShared ? await this.cache.find(key, this.policy) : undefined;
    const saved = known && (await this.cache.filesOf(key));
    if (known && saved) {
      if (await restoreChanges(session, saved)) return known;
      passedOver.add(files);
      throw new InfrastructureError(`what the build of ${step.repos.join(' and ')} had made could not be put back`);
    }
    const isNoted = isShared && (await noteFiles(session));
    await step.writeFiles(session);
    const built = await build(step, this.context);
    const isWorthIt =
      built.builds.every(({ ok }) => ok) && sum(built.builds.map(({ seconds }) => seconds)) >= SAVED_FROM_SECONDS;
    const changes = isNoted && isWorthIt ? await saveChanges(session) : undefined;
    if (changes) this.made.push([key, built, changes]);
    else if (isShared) passedOver.add(files);
    return built;
  }

  private async test(step: Step, stageKey: string): Promise<Execution> {
    const { scope, session } = this.context;
    if (!this.isSound || step.suites.length === 0) return test(step, this.context);
    const scopes = step.suites.map(({ name }) => scope?.[name]);
    const wanted = step.suites.map(({ name }, index) => [name, scopes[index]?.only]);
    // What kept within its limits would be the same under any. The rest serves only the same scope.
    const [anyLimits, theseLimits] = [keyOf(stageKey, wanted), keyOf(stageKey, wanted, scopes)];
    for (const key of scope ? [anyLimits, theseLimits] : [anyLimits]) {
      const known = await this.cache.find(key, this.policy);
      if (known) return known;
    }
    const tested = await test(step, this.context);
    this.isSound &&= !session.lost;
    if (this.isSound) this.made.push([!scope || keptWithin(scope, tested) ? anyLimits : theseLimits, tested]);
    return tested;
  }
}

/** Those are built again and again, where a submission's own work is not. */
function isBaseOrReference({ changes }: Layout): boolean {
  return [...changes].every(([{ reference, hiddenTests }, own]) =>
    [...own].every(
      ([file, entry]) => hiddenTests.paths.includes(file) || entry?.oid === changesOf(reference).get(file)?.oid,
    ),
  );
}
