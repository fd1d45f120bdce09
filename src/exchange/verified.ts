import type { Instance } from '../instance/instance.ts';
import { isKept, type Verification } from '../instance/verification.ts';
import { mapLimited } from '../jobs/batch.ts';

export interface Verified {
  instance: Instance;
  verification: Verification;
}

export interface Sorted {
  kept: Verified[];
  skipped: { id: string; verdict: Verification['verdict']; reason: string }[];
}

/** Only what `verify` keeps is exported. */
export async function sortByVerdict(
  instances: readonly Instance[],
  concurrency: number,
  verify: (instance: Instance) => Promise<Verification>,
): Promise<Sorted> {
  const all = await mapLimited(instances, concurrency, async (instance) => ({
    instance,
    verification: await verify(instance),
  }));
  return {
    kept: all.filter(({ verification }) => isKept(verification.verdict)),
    skipped: all.flatMap(({ verification: { id, verdict, reason } }) =>
      isKept(verdict) ? [] : { id, verdict, reason },
    ),
  };
}
