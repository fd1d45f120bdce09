import * as job from '../../api/export.ts';
import type { Sorted } from '../../exchange/verified.ts';
import { EXIT } from '../../instance/errors.ts';
import type { ExportFlags, HarborFlags } from '../commands/export/instances.ts';
import { optionsOf } from '../execution.ts';
import { print, printJson } from '../terminal.ts';

export async function jsonl(paths: string[], flags: ExportFlags): Promise<void> {
  finish(await job.jsonl(paths, await optionsOf(flags)), flags);
}

export async function harbor(paths: string[], flags: HarborFlags): Promise<void> {
  finish(await job.harbor(paths, await optionsOf(flags)), flags);
}

function finish(sorted: Sorted, { out, json }: ExportFlags): void {
  const { kept, skipped } = sorted;
  if (json) printJson({ out, exported: kept.map(({ instance }) => instance.id), skipped });
  else print(`${kept.length} exported to ${out}, ${skipped.length} skipped.`);
  if (job.hasErrors(sorted)) process.exitCode = EXIT.infrastructure;
}
