import { findTrial, readShownTrial, trialText } from '../../report/show.ts';
import { RunFolder } from '../../store/run-folder.ts';
import { print, printJson } from '../terminal.ts';
import { printReport } from './report.ts';

export async function show(
  run: string,
  name: string | undefined,
  flags: { full?: boolean; json?: boolean },
): Promise<void> {
  if (name === undefined) {
    await printReport([run], { trials: true, format: flags.json ? 'json' : 'table' });
    return;
  }
  const folder = new RunFolder(run);
  const trial = await folder.readTrial(findTrial((await folder.readRun()).trials, name));
  const shown = await readShownTrial(folder, trial, Boolean(flags.full || flags.json));
  if (flags.json) printJson({ format: 1, ...shown });
  else print(trialText(shown));
}
