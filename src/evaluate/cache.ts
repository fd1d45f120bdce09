import path from 'node:path';
import { once } from '../common/memory.ts';
import { type Execution, executionSchema, GRADER_VERSION } from '../instance/evaluation.ts';
import { codeDigestOf } from '../instance/instance.ts';
import { keyOf, writeAtomically } from '../store/files.ts';
import { readJsonIfPresent } from '../store/input.ts';
import type { Layout } from '../workspace/layout.ts';
import type { Workbench } from '../workspace/workbench.ts';

export interface CachePolicy {
  repeat: number;
  /** Use again only what this process ran itself. */
  fresh: boolean;
}

/** Executions by content: two patches that give the same files share one. An error is never kept. */
export class EvaluationCache {
  private readonly dir: string;
  private readonly running = new Map<string, Promise<Execution>>();
  private readonly madeHere = new Set<string>();

  constructor(cacheDir: string) {
    this.dir = path.join(cacheDir, 'evaluations');
  }

  async get(
    bench: Workbench,
    layout: Layout,
    policy: CachePolicy,
    execute: () => Promise<Execution>,
  ): Promise<Execution> {
    const { instance, environment } = bench;
    const files = [...layout.changes].map(([repo, changes]) => [
      repo.name,
      [...changes].sort(([a], [b]) => (a < b ? -1 : 1)),
    ]);
    const variables = instance.services.map(({ env }) => env);
    const key = keyOf(
      GRADER_VERSION,
      codeDigestOf(instance),
      variables,
      environment.sandbox,
      environment.key,
      files,
      policy.repeat,
    );
    const file = path.join(this.dir, key.slice(0, 2), `${key}.json`);
    const usable = !policy.fresh || this.madeHere.has(key);
    // A damaged entry is as good as none.
    const known = usable && (await readJsonIfPresent(file, executionSchema).catch(() => undefined));
    if (known) return known;
    return once(this.running, key, async () => {
      const execution = await execute();
      await writeAtomically(file, JSON.stringify(execution));
      this.madeHere.add(key);
      this.running.delete(key);
      return execution;
    });
  }
}
