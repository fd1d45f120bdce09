import { mine as findCandidates, type MineResult } from '../mine/mine.ts';
import { checkOutFile, writeAtomically } from '../store/files.ts';
import type { MineOptions } from './options.ts';

export async function mine({ out, org, family, onNotice, ...options }: MineOptions): Promise<MineResult> {
  if (out !== undefined) await checkOutFile(out);
  const result = await findCandidates({ ...options, orgs: org, families: family, onWarning: onNotice });
  const lines = result.candidates.map((candidate) => `${JSON.stringify(candidate)}\n`);
  if (out !== undefined) await writeAtomically(out, lines.join(''));
  return result;
}
