import * as job from '../../api/grade.ts';
import type { GradeFlags } from '../commands/grade.ts';
import { optionsOf } from '../execution.ts';
import { finishRun, noteTrial } from '../print/run.ts';

export async function grade(file: string, flags: GradeFlags): Promise<void> {
  finishRun(await job.grade(file, flags.instances, { ...(await optionsOf(flags)), onTrial: noteTrial }), flags.json);
}
