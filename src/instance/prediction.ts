import { z } from 'zod';

export const predictionSchema = z.object({
  instance_id: z.string().min(1),
  model_name_or_path: z.string().min(1).default('predictions'),
  /** By repository, or one diff whose paths begin with a repository's name. Null or empty is no change. */
  model_patch: z.union([z.string(), z.record(z.string(), z.string().nullable()), z.null()], {
    error: ({ input }) => (input === undefined ? 'is missing' : 'must be a diff, or an object of diffs by repository'),
  }),
  attempt: z
    .union([z.number(), z.string().regex(/^\d+$/).transform(Number)])
    .pipe(z.number().int().positive())
    .nullish(),
});

export type Prediction = z.output<typeof predictionSchema>;
