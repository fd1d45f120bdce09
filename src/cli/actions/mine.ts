import { access, constants, mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, InputError } from '../../instance/errors.ts';
import type { FunnelStep } from '../../mine/funnel.ts';
import { type MineResult, mine } from '../../mine/mine.ts';
import { unlessMissing, writeAtomically } from '../../store/files.ts';
import type { MineFlags } from '../commands/mine.ts';
import { stopGracefully } from '../interrupt.ts';
import { note, print, printJson, status, table } from '../terminal.ts';

const SHOWN = 10;

export async function mineAction(repos: string[], flags: MineFlags): Promise<void> {
  await checkWritable(flags.out);
  const result = await mine({
    ...flags,
    repos,
    orgs: flags.org,
    ecosystems: flags.ecosystem,
    onWarning: note,
    onProgress: status,
    signal: stopGracefully(),
  }).finally(() => status(''));
  await writeAtomically(flags.out, result.candidates.map((candidate) => `${JSON.stringify(candidate)}\n`).join(''));
  if (flags.json) printJson({ out: flags.out, ...result });
  else printResult(result, flags.out);
}

/** Before the work, which may take hours. */
async function checkWritable(file: string): Promise<void> {
  if (file === '' || file.endsWith('/') || (await unlessMissing(stat(file)))?.isFile() === false) {
    throw new InputError(`--out must name a file, and "${file}" does not`);
  }
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await access(path.dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(`${file}: its folder cannot be written to (${codeOf(error)})`);
  }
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
