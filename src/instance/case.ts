import { z } from 'zod';

/** Beside the manifest. It is read on the host alone. */
export const CASES_FILE = 'cases.jsonl';

const text = z.string().refine((value) => !value.includes('\0'), 'may not hold a zero byte');

/** What a program is given. */
export const caseInputSchema = z.strictObject({
  name: z.string().min(1).optional(),
  args: z.array(text).default([]),
  stdin: text.default(''),
});

export const caseSchema = caseInputSchema
  .extend({
    format: z.literal(1).default(1),
    name: z.string().min(1),
    /** Left out, the case belongs to every suite of the format `cases`. */
    suite: z.string().optional(),
    stdout: z.string().optional(),
    /** For output that is not UTF-8. */
    stdoutBase64: z.base64().optional(),
  })
  .refine(({ stdout, stdoutBase64 }) => (stdout === undefined) !== (stdoutBase64 === undefined), {
    message: 'needs exactly one of stdout and stdoutBase64',
  });

export type CaseInput = z.output<typeof caseInputSchema>;
export type Case = z.output<typeof caseSchema>;

export function expectedOutput({ stdout, stdoutBase64 = '' }: Case): Buffer {
  return stdout === undefined ? Buffer.from(stdoutBase64, 'base64') : Buffer.from(stdout);
}
