import { z } from 'zod';

export const predictionSchema = z.object({
  instance_id: z.string().min(1),
  model_name_or_path: z.string().trim().min(1).default('predictions'),
  /** By repository, or one diff whose paths begin with a repository's name. Null or empty is no change. */
  model_patch: z.union([z.string(), z.record(z.string(), z.string().nullable()), z.null()], {
    error: ({ input }) => (input === undefined ? 'is missing' : 'must be a diff, or an object of diffs by repository'),
  }),
  attempt: z
    .union([z.number(), z.string().regex(/^\d+$/).transform(Number)])
    .pipe(z.number().int().positive())
    .nullish(),
});

/** The id that `import` gives a row of Multi-SWE-bench. */
export function pullRequestId(pull: { org?: unknown; repo?: unknown; number?: unknown }): string {
  return `${pull.org}__${pull.repo}-${pull.number}`;
}

/** Also reads Multi-SWE-bench's `{ org, repo, number, fix_patch }`. */
export const anyPredictionSchema = z.preprocess((given) => {
  if (typeof given !== 'object' || given === null || !('fix_patch' in given) || 'model_patch' in given) return given;
  const named = 'org' in given && 'repo' in given && 'number' in given;
  return { ...given, ...(named && { instance_id: pullRequestId(given) }), model_patch: given.fix_patch };
}, predictionSchema);

export type Prediction = z.output<typeof predictionSchema>;
