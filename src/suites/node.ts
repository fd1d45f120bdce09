import { z } from 'zod';
import { jsonLine } from './json.ts';
import { nodeOutcome } from './node-outcome.ts';
import { CUT_SHORT, type Reading, type ReportFile, unreadable } from './result.ts';

const recordSchema = z.discriminatedUnion('event', [
  z.object({ event: z.literal('begin'), format: z.literal(1) }),
  z.object({ event: z.literal('end') }),
  z.object({
    event: z.literal('test'),
    file: z.string().optional(),
    names: z.array(z.string()),
    ok: z.boolean(),
    suite: z.boolean(),
    skip: z.boolean(),
    failureType: z.string().optional(),
    message: z.string().optional(),
  }),
]);

/** What assets/node-reporter.mjs writes. */
export function readNode({ text }: ReportFile): Reading {
  const records = text.split('\n').flatMap((line) => jsonLine(line, recordSchema) ?? []);
  const count = (event: string): number => records.filter((record) => record.event === event).length;
  if (count('begin') === 0) return unreadable('this was not written by --test-reporter="$LOCKSTEP_NODE_REPORTER"');
  const results = records.flatMap((record) => {
    if (record.event !== 'test') return [];
    const outcome = nodeOutcome({ ...record, wholeFile: record.names.length === 0 });
    return outcome ? [{ file: record.file, names: record.names, ...outcome }] : [];
  });
  return { readable: true, results, problem: count('end') < count('begin') ? CUT_SHORT : undefined };
}
