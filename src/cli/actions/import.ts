import * as job from '../../api/import.ts';
import type { ImportResult } from '../../exchange/import.ts';
import { EXIT } from '../../instance/errors.ts';
import type { ImportFlags } from '../commands/import.ts';
import { optionsOf } from '../execution.ts';
import { print, printJson } from '../terminal.ts';

export async function importFiles(files: string[], flags: ImportFlags): Promise<void> {
  const results = await job.importFiles(files, { ...(await optionsOf(flags)), clones: flags.clone });
  const count = (wanted: ImportResult['status']): number => results.filter((result) => result.status === wanted).length;
  if (flags.json) printJson({ instances: results });
  else
    print(
      `${count('imported')} imported into ${flags.out}, ${count('unchanged')} there already, ${count('failed')} failed.`,
    );
  const codes = results.flatMap((result) => (result.status === 'failed' ? result.exitCode : []));
  process.exitCode = codes.length > 0 ? Math.min(...codes) : EXIT.done;
}
