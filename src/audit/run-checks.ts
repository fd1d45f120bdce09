import { InfrastructureError } from '../instance/errors.ts';
import { gradedTests, type Verification } from '../instance/verification.ts';
import type { LocalExecutor } from '../jobs/local-executor.ts';
import { currentVerification } from '../verify/stored.ts';
import type { Workbench } from '../workspace/workbench.ts';
import type { Checked } from './audit-record.ts';
import { checkClarity } from './clarity/check.ts';
import { proberOn } from './clarity/probes/index.ts';
import { type Budget, checkCoverage, DEFAULT_BUDGET } from './coverage/check.ts';
import { survivorFinder } from './coverage/evaluate.ts';
import type { Material } from './material.ts';

export interface CheckOptions {
  budget?: Partial<Budget>;
  /** If false, clarity is only read: it runs no setup and no test. */
  execute?: boolean;
  /** Told what is being done for an instance. */
  onProgress?: (id: string, text: string) => void;
  onNotice?: (text: string) => void;
}

async function verified(
  { instance }: Workbench,
  executor: LocalExecutor,
  options: CheckOptions,
): Promise<Verification> {
  const verification = await currentVerification(instance, executor, {
    onNotice: options.onNotice,
    onProgress: (done, total) => options.onProgress?.(instance.id, `verifying, ${done}/${total} evaluations`),
  });
  if (verification.verdict === 'error') throw new InfrastructureError(verification.reason);
  return verification;
}

function counter({ instance }: Workbench, { onProgress }: CheckOptions): () => void {
  let evaluated = 0;
  return () => onProgress?.(instance.id, `${++evaluated} variants of the reference evaluated`);
}

/** Verifies the instance if need be, since only its target and guard tests can make a task unclear. */
export async function runClarity(
  bench: Workbench,
  material: Material,
  executor: LocalExecutor,
  options: CheckOptions,
): Promise<Checked> {
  const verification = await verified(bench, executor, options);
  const graded = gradedTests(verification);
  if (graded.length > 0)
    return checkClarity(material, proberOn(bench, material, graded, executor, counter(bench, options)));
  return { ...(await checkClarity(material)), unchecked: `${verification.verdict}: no test is graded` };
}

/** Verifies the instance if need be, since coverage is a matter of its target and guard tests. */
export async function runCoverage(
  bench: Workbench,
  material: Material,
  executor: LocalExecutor,
  options: CheckOptions,
): Promise<Checked> {
  const verification = await verified(bench, executor, options);
  const { verdict, reason } = verification;
  if (verdict === 'broken-reference') return { findings: [], unchecked: `${verdict}: ${reason.split('\n')[0]}` };
  if (verdict === 'no-target-tests') {
    const findings = material.reference.map(({ repo, file }) => {
      const text = `No test needs any of the reference, ${repo}/${file} included.`;
      return { kind: 'untested-file', severity: 'fault' as const, text, repo, file };
    });
    return findings.length > 0 ? { findings } : { findings, unchecked: verdict };
  }
  const { pieces = DEFAULT_BUDGET.pieces, mutations = DEFAULT_BUDGET.mutations } = options.budget ?? {};
  return checkCoverage(material, await survivorFinder(bench, verification, executor, counter(bench, options)), {
    pieces,
    mutations,
  });
}
