import * as job from '../../api/audit.ts';
import { type Audit, outcomeOf, PROPERTIES, shortfalls } from '../../audit/audit-record.ts';
import { EXIT, InputError } from '../../instance/errors.ts';
import { reviewerOptionsOf } from '../agent-options.ts';
import type { AuditFlags } from '../commands/audit.ts';
import { optionsOf } from '../execution.ts';
import { formatAudit } from '../print/audit.ts';
import { note, print, printJson } from '../terminal.ts';

export async function audit(paths: string[], flags: AuditFlags): Promise<void> {
  const { only, runs } = flags;
  if (flags.agent && !runs) throw new InputError('--agent reviews the failed trials of --runs, so it needs some');
  const properties = PROPERTIES.filter((property) => property === (only ?? property));
  const asked = only === 'solvable' || runs !== undefined;
  const exits = new Set<number>();
  const onResult = (result: Audit): void => {
    if (properties.some((property) => result[property].judge?.label === 'unjudged')) exits.add(EXIT.infrastructure);
    const summary = only === 'solvable' ? result.solvable.basis : shortfalls(result).join(', ') || 'ok';
    if (flags.json) note(`${result.id}: ${summary}`);
    else print(`${formatAudit(result, properties, asked || (!only && result.solvable.basis !== 'untried'))}\n`);
  };
  const audits = await job.audit(paths, {
    ...(await optionsOf(flags)),
    env: undefined,
    ...reviewerOptionsOf(flags),
    onResult,
    onError: ({ exitCode }) => exits.add(exitCode),
  });

  const outcomes = audits.map((one) => (only ? one[only].ok : outcomeOf(one)));
  const count = (outcome: boolean | null): number => outcomes.filter((one) => one === outcome).length;
  if (flags.json) printJson({ instances: audits });
  else if (audits.length > 1) print(`${count(true)} passed, ${count(false)} failed, ${count(null)} undecided.`);
  if (exits.size > 0) process.exitCode = Math.min(...exits);
}
