import type { FunnelStep } from '../../mine/funnel.ts';
import { type MineResult, mine } from '../../mine/mine.ts';
import { checkOutFile, writeAtomically } from '../../store/files.ts';
import type { MineFlags } from '../commands/mine.ts';
import { stopGracefully } from '../interrupt.ts';
import { note, print, printJson, status, table } from '../terminal.ts';

const SHOWN = 10;

export async function mineAction(repos: string[], flags: MineFlags): Promise<void> {
  await checkOutFile(flags.out);
  const result = await mine({
    ...flags,
    repos,
    orgs: flags.org,
    families: [...(flags.family ?? []), ...(flags.ecosystem ?? [])],
    onWarning: note,
    onProgress: status,
    signal: stopGracefully(),
  }).finally(() => status(''));
  await writeAtomically(flags.out, result.candidates.map((candidate) => `${JSON.stringify(candidate)}\n`).join(''));
  if (flags.json) printJson({ out: flags.out, ...result });
  else printResult(result, flags.out);
}

function funnelRows({ step, found, dropped }: FunnelStep): string[][] {
  const reasons = Object.entries(dropped).sort(([, a], [, b]) => b - a);
  return [
    [String(found).padStart(7), step],
    ...reasons.map(([reason, count]) => [`-${count}`.padStart(7), `  ${reason}`]),
  ];
}

function printResult({ candidates, funnel, requests }: MineResult, out: string): void {
  print(table(funnel.flatMap(funnelRows)));
  const cost = requests === undefined ? '' : `, after ${requests} requests to GitHub`;
  print(`\n${candidates.length} ${candidates.length === 1 ? 'candidate' : 'candidates'} written to ${out}${cost}.`);
  const best = candidates.slice(0, SHOWN).map(({ score, id, title }) => [score.toFixed(2), id, title.slice(0, 70)]);
  if (best.length > 0) print(`\n${table([['score', 'id', 'title'], ...best])}`);
}
