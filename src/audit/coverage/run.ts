import { InfrastructureError } from '../../instance/errors.ts';
import type { LocalExecutor } from '../../jobs/local-executor.ts';
import { currentVerification } from '../../verify/stored.ts';
import type { Workbench } from '../../workspace/workbench.ts';
import type { Checked } from '../audit-record.ts';
import type { Material } from '../material.ts';
import { type Budget, checkCoverage, DEFAULT_BUDGET } from './check.ts';
import { survivorFinder } from './evaluate.ts';

export interface CheckOptions {
  budget?: Partial<Budget>;
  /** If false, clarity is only read: it runs no setup and no test. */
  execute?: boolean;
  /** Told what is being done for an instance. */
  onProgress?: (id: string, text: string) => void;
  onNotice?: (text: string) => void;
}

/** Verifies the instance if need be, since coverage is a matter of its target and guard tests. */
export async function runCoverage(
  bench: Workbench,
  material: Material,
  executor: LocalExecutor,
  { budget, onProgress, onNotice }: CheckOptions,
): Promise<Checked> {
  const { instance } = bench;
  const verification = await currentVerification(instance, executor, {
    onNotice,
    onProgress: (done, total) => onProgress?.(instance.id, `verifying, ${done}/${total} evaluations`),
  });
  const { verdict, reason } = verification;
  if (verdict === 'error') throw new InfrastructureError(reason);
  if (verdict === 'broken-reference') return { findings: [], unchecked: `${verdict}: ${reason.split('\n')[0]}` };
  if (verdict === 'no-target-tests') {
    const findings = material.reference.map(({ repo, file }) => {
      const text = `No test needs any of the reference, ${repo}/${file} included.`;
      return { kind: 'untested-file', severity: 'fault' as const, text, repo, file };
    });
    return findings.length > 0 ? { findings } : { findings, unchecked: verdict };
  }
  let evaluated = 0;
  const count = (): void => onProgress?.(instance.id, `${++evaluated} variants of the reference evaluated`);
  const { pieces = DEFAULT_BUDGET.pieces, mutations = DEFAULT_BUDGET.mutations } = budget ?? {};
  return checkCoverage(material, await survivorFinder(bench, verification, executor, count), { pieces, mutations });
}
