import path from 'node:path';
import { z } from 'zod';
import { treeWith } from '../git/changes.ts';
import type { Checkout } from '../git/checkout.ts';
import { listTree } from '../git/objects.ts';
import type { Environment, Session } from '../sandbox/sandbox.ts';
import { SETUP_WARNINGS } from '../sandbox/setup.ts';
import { keyOf, writeJson } from '../store/files.ts';
import { readJsonIfPresent } from '../store/input.ts';
import { ignoreRules } from './ignored.ts';
import { changesBetween, takeSnapshot } from './snapshot.ts';

const baselineSchema = z.object({ format: z.literal(1), tree: z.string(), warnings: z.array(z.string()) });

/** A repository as setup left it. Patches are made against this and applied to it, so setup's edits are in none. */
export type Baseline = z.output<typeof baselineSchema>;

export async function baselinesAfterSetup(
  environment: Environment,
  checkouts: Record<string, Checkout>,
  signal: AbortSignal,
): Promise<Record<string, Baseline>> {
  const baselines: Record<string, Baseline> = {};
  let session: Session | undefined;
  try {
    for (const [name, checkout] of Object.entries(checkouts)) {
      // Beside the objects that it names, so that neither outlives the other.
      const file = path.join(checkout.store, 'baselines', `${keyOf(environment.buildId, name)}.json`);
      let baseline = await readJsonIfPresent(file, baselineSchema).catch(() => undefined);
      if (!baseline) {
        session ??= await environment.open({ signal });
        baseline = await readBaseline(session, name, checkout);
        await writeJson(file, baseline);
      }
      baselines[name] = baseline;
    }
    return baselines;
  } finally {
    await session?.close();
  }
}

async function readBaseline(session: Session, name: string, { store, commit }: Checkout): Promise<Baseline> {
  const files = await listTree(store, commit);
  const snapshot = await takeSnapshot(session, { name, store, files, isIgnored: await ignoreRules(store, files) });
  const notes = await session.read(`${session.workspace}/${SETUP_WARNINGS}`, 1024 * 1024);
  return {
    format: 1,
    tree: await treeWith({ store, tree: commit }, changesBetween(files, snapshot)),
    warnings: notes === 'too-large' ? [] : notes.flatMap(({ content }) => content.toString().trim().split('\n')),
  };
}
