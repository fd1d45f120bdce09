import { z } from 'zod';
import { restorePatch } from '../../git/patch-text.ts';
import { repoNameSchema } from '../../instance/candidate.ts';
import { commitSchema, nameSchema } from '../../instance/manifest.ts';
import { pullRequestId } from '../../instance/prediction.ts';

/** A row of another benchmark, whichever it is. */
export interface ForeignTask {
  id: string;
  benchmark: 'SWE-bench' | 'Multi-SWE-bench';
  /** OWNER/REPO. */
  repo: string;
  base: string;
  pr: number | null;
  statement: string;
  patch: Buffer;
  testPatch: Buffer;
  failToPass: string[];
  passToPass: string[];
  createdAt?: string | undefined;
  /** SWE-bench's own way to run the tests, which rows have since its version 5. */
  harness?: { image: string; script: string; parser: string } | undefined;
  /** Why it cannot be graded as its benchmark grades it. */
  obstacle?: string | undefined;
}

function fromJson(given: unknown): unknown {
  try {
    return typeof given === 'string' ? JSON.parse(given || 'null') : given;
  } catch {
    return given;
  }
}

const diff = z.string().transform((text) => restorePatch(Buffer.from(text)));
const fix = diff.refine((patch) => patch.toString().trim() !== '', 'is empty');
const text = z.string().nullish();
const names = z.preprocess(
  fromJson,
  z.array(z.string(), 'must be a list of names, or such a list as JSON in a string').nullish(),
);
/** Parquet gives a date, and pandas writes one as milliseconds. */
const date = z
  .union([z.string(), z.number(), z.date()])
  .nullish()
  .transform((given) => (given ? (new Date(given).toJSON() as string | null) : null) ?? undefined);

export const sweBenchRowSchema = z
  .object({
    instance_id: nameSchema,
    repo: repoNameSchema,
    base_commit: commitSchema,
    problem_statement: z.string(),
    patch: fix,
    test_patch: diff,
    FAIL_TO_PASS: names.optional(),
    PASS_TO_PASS: names.optional(),
    created_at: date,
    image: text,
    eval_script: text,
    log_parser: text,
    eval_type: text,
    image_assets: z.preprocess(fromJson, z.record(z.string(), z.array(z.unknown()).nullish()).nullish()).optional(),
  })
  .transform((row): ForeignTask => {
    const { image, eval_script: script, log_parser: parser, image_assets: assets } = row;
    const obstacles = [
      row.eval_type === 'fail_only' && 'it counts an absent test as passed (fail_only), and Lockstep never does',
      (assets?.patch?.length || assets?.test_patch?.length) &&
        'its patches need binary files that the row only links to',
    ];
    return {
      id: row.instance_id,
      benchmark: 'SWE-bench',
      repo: row.repo,
      base: row.base_commit,
      pr: Number(/__.*-(\d+)$/.exec(row.instance_id)?.[1]) || null,
      statement: row.problem_statement,
      patch: row.patch,
      testPatch: row.test_patch,
      failToPass: row.FAIL_TO_PASS ?? [],
      passToPass: row.PASS_TO_PASS ?? [],
      createdAt: row.created_at,
      harness: image && script ? { image, script, parser: parser || 'parse_log_pytest' } : undefined,
      obstacle: obstacles.find((obstacle) => typeof obstacle === 'string'),
    };
  });

/** In Parquet every row has the keys of all, with null for those that are not its own. */
const keys = z
  .preprocess(fromJson, z.record(z.string(), z.unknown()).nullish())
  .optional()
  .transform((tests) => Object.entries(tests ?? {}).flatMap(([name, outcomes]) => (outcomes ? name : [])));

export const multiSweBenchRowSchema = z
  .object({
    org: z.string().regex(/^\w[\w.-]*$/, 'must be the name of an owner'),
    repo: z.string().regex(/^[\w.-]+$/, 'must be the name of a repository'),
    number: z.coerce.number().int().positive(),
    base: z.preprocess(fromJson, z.object({ sha: commitSchema })),
    resolved_issues: z.preprocess(fromJson, z.array(z.object({ title: text, body: text }))),
    fix_patch: fix,
    test_patch: diff,
    f2p_tests: keys,
    s2p_tests: keys,
    n2p_tests: keys,
    p2p_tests: keys,
  })
  .transform(
    (row): ForeignTask => ({
      id: pullRequestId(row),
      benchmark: 'Multi-SWE-bench',
      repo: `${row.org}/${row.repo}`,
      base: row.base.sha,
      pr: row.number,
      // The row's own title and body are the pull request's, and describe the fix.
      statement: row.resolved_issues.map(({ title, body }) => `# ${title ?? ''}\n\n${body ?? ''}`.trim()).join('\n\n'),
      patch: row.fix_patch,
      testPatch: row.test_patch,
      failToPass: [...row.f2p_tests, ...row.s2p_tests, ...row.n2p_tests],
      passToPass: row.p2p_tests,
      obstacle: row.resolved_issues.length === 0 ? 'it resolves no issue, so there is no task to tell' : undefined,
    }),
  );
