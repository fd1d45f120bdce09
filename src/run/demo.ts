import { cp } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { submitted } from '../attempt/attempt.ts';
import type { FailureMode } from '../instance/failure.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import { findProgram } from '../sandbox/local/host-view.ts';
import { loadInstance, loadInstances } from '../store/instances.ts';
import { packagePath } from '../store/package.ts';
import { readSubmissions } from '../store/submissions.ts';
import type { RunPlan } from './run.ts';
import { trialKey } from './trial-key.ts';

/** These stand in for agents. They replay patches that come with each instance, so they say nothing about any model. */
const SCRIPTS: Record<string, (FailureMode | 'resolved')[]> = {
  reference: ['resolved'],
  'scripted: sides disagree': ['cross-repo-inconsistency', 'cross-repo-inconsistency', 'resolved'],
  'scripted: other mistakes': [
    'missed-repository',
    'resolved',
    'broken-build',
    'compatibility-regression',
    'incomplete-implementation',
  ],
};

const demoFactsSchema = z.object({ needs: z.array(z.string()).default([]), demo: z.boolean().default(false) });

export interface DemoInstances {
  instances: Instance[];
  /** Left out, with the programs that they lack here. */
  unrunnable: { id: string; lacks: string[] }[];
  /** How many more `all` would take. */
  slower: number;
}

/** Copies bundled instances into `dir`, so that the installed package is never written to. */
export async function copyDemoInstances(dir: string, all: boolean): Promise<DemoInstances> {
  const result: DemoInstances = { instances: [], unrunnable: [], slower: 0 };
  for (const bundled of await loadInstances([packagePath('instances'), packagePath('instances/discarded')])) {
    const { needs, demo } = demoFactsSchema.parse(bundled.manifest.metadata);
    const isExample = path.basename(path.dirname(bundled.dir)) === 'discarded';
    if (!demo && (isExample || bundled.manifest.kind !== 'coordinated')) continue;
    const lacks = needs.filter((program) => program !== 'node' && !findProgram(program));
    if (lacks.length > 0) result.unrunnable.push({ id: bundled.id, lacks });
    else if (!demo && !all) result.slower++;
    else {
      const copy = path.join(dir, bundled.id);
      await cp(bundled.dir, copy, {
        recursive: true,
        filter: (file) => !/(verification|audit|blind-trials)\.json$/.test(file),
      });
      result.instances.push(await loadInstance(copy));
    }
  }
  return result;
}

export function demoPlan(instances: readonly Instance[], executor: Executor): RunPlan {
  return {
    instances,
    settings: { demo: true },
    trialsOf: ({ id }) => Object.keys(SCRIPTS).map((agent) => trialKey(id, agent, 1)),
    obtain: async ({ agent }, instance) => {
      const modes = SCRIPTS[agent] ?? [];
      const mode = modes[instances.indexOf(instance) % modes.length];
      if (mode === 'resolved') return submitted((await executor.prepare(instance)).reference);
      const submissions = await readSubmissions(instance.dir);
      return submitted((submissions.find(({ label }) => label.mode === mode) ?? submissions[0])?.patches ?? {});
    },
  };
}
