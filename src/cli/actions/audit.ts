import * as job from '../../api/audit.ts';
import { type Audit, PROPERTIES, shortfalls } from '../../audit/audit-record.ts';
import { EXIT } from '../../instance/errors.ts';
import type { AuditFlags } from '../commands/audit.ts';
import { optionsOf } from '../execution.ts';
import { formatAudit } from '../print/audit.ts';
import { note, print, printJson } from '../terminal.ts';

export async function audit(paths: string[], flags: AuditFlags): Promise<void> {
  const properties = flags.only ? [flags.only] : PROPERTIES;
  const exits = new Set<number>();
  const onResult = (result: Audit): void => {
    if (properties.some((property) => result[property].judge?.label === 'unjudged')) exits.add(EXIT.infrastructure);
    if (flags.json) note(`${result.id}: ${shortfalls(result).join(', ') || 'ok'}`);
    else print(`${formatAudit(result, properties)}\n`);
  };
  const audits = await job.audit(paths, {
    ...(await optionsOf(flags)),
    onResult,
    onError: ({ exitCode }) => exits.add(exitCode),
  });

  const passed = audits.filter((one) => properties.every((property) => one[property].ok)).length;
  const failed = audits.filter((one) => properties.some((property) => one[property].ok === false)).length;
  if (flags.json) printJson({ instances: audits });
  else if (audits.length > 1)
    print(`${passed} passed, ${failed} failed, ${audits.length - passed - failed} undecided.`);
  if (exits.size > 0) process.exitCode = Math.min(...exits);
}
