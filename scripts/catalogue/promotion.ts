import type { Solvable } from '../../src/audit/solvable/record.ts';
import type { Manifest } from '../../src/instance/manifest.ts';
import type { Verification } from '../../src/instance/verification.ts';
import { targetsOf } from '../../src/run/frozen.ts';
import type { Entry } from './rows.ts';

/** The row as it stands with its instance's task, or why it cannot take that task. */
export function promoted(
  entry: Entry | undefined,
  { metadata, waive }: Pick<Manifest, 'metadata' | 'waive'>,
  verification: Verification | undefined,
  solvable: Solvable | undefined,
): Entry | string {
  if (!entry) return 'the catalogue has no row for it';
  if (!metadata?.authored) return 'its task is not authored';
  if (verification?.verdict !== 'joint' || verification.repeat < 3) return 'it is not verified joint at three repeats';
  if (!solvable?.trials.length) return 'its present files have no audited blind trial';
  const [finding] = solvable.findings;
  if (finding) return finding.text;
  const { basis, trials } = solvable;
  return {
    ...entry,
    solvable: basis,
    blind: { attempts: trials.length, resolved: trials.filter(({ resolved }) => resolved).length },
    waive,
    // Waivers take tests out of both.
    join: verification.join,
    targets: targetsOf(verification),
  };
}
