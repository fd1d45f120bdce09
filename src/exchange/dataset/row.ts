import { z } from 'zod';
import { nameSchema } from '../../instance/manifest.ts';

/**
 * One instance of an exported data set. Arrow infers each column's type from the first rows, so no column is ever
 * null or an empty list: what is unknown is '', and what may be empty or has no fixed shape is JSON in a string.
 */
export const datasetRowSchema = z.object({
  lockstep_format: z.coerce.number().pipe(z.literal(1, 'this version of Lockstep reads format 1')),
  instance_id: nameSchema,
  kind: z.string(),
  category: z.string(),
  problem_statement: z.string(),
  repos: z.array(
    z.object({
      name: z.string(),
      url: z.string(),
      base_commit: z.string(),
      language: z.string(),
      license: z.string(),
      patch: z.string(),
      test_patch: z.string(),
    }),
  ),
  FAIL_TO_PASS: z.string(),
  PASS_TO_PASS: z.string(),
  verdict: z.string(),
  provenance: z.string(),
  digest: z.string(),
  /** The instance's folder. `import` writes this, and the columns above are for readers. */
  files: z.array(
    z.object({
      path: z.string(),
      kind: z.enum(['file', 'executable', 'link', 'folder']),
      encoding: z.enum(['utf8', 'base64']),
      content: z.string(),
    }),
  ),
});

export type DatasetRow = z.output<typeof datasetRowSchema>;
