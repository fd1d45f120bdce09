import { z } from 'zod';
import { restorePatch } from '../../git/patch-text.ts';
import { repoNameSchema } from '../../instance/candidate.ts';
import { commitSchema, nameSchema } from '../../instance/manifest.ts';
import { pullRequestId } from '../../instance/prediction.ts';
import { readPythonList } from './python-list.ts';

/** A row of another benchmark, whichever it is. */
export interface ForeignTask {
  id: string;
  benchmark: 'SWE-bench' | 'SWE-bench Pro' | 'Multi-SWE-bench';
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

function fromJsonOrPython(given: unknown): unknown {
  const read = fromJson(given);
  return typeof read === 'string' ? (readPythonList(read) ?? read) : read;
}

/** SWE-bench Pro tells its agent all three. Each may have been stored as JSON, quotes and all. */
function proStatement(problem: string, requirements?: string | null, signatures?: string | null): string {
  const plain = (given: string): string => {
    const read = fromJson(given);
    return (typeof read === 'string' ? read : given).trim();
  };
  const section = (title: string, given?: string | null): string[] =>
    given && plain(given) ? [`## ${title}`, plain(given)] : [];
  return [plain(problem), ...section('Requirements', requirements), ...section('Interface', signatures)].join('\n\n');
}

const diff = z.string().transform((text) => restorePatch(Buffer.from(text)));
const fix = diff.refine((patch) => patch.toString().trim() !== '', 'is empty');
const text = z.string().nullish();
const names = z.preprocess(
  fromJsonOrPython,
  z.array(z.string(), 'must be a list of names, or such a list as JSON or Python in a string').nullish(),
);
/** JavaScript would read such a time in the machine's zone, and the row would give another instance there. */
const ZONELESS = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)$/;
/** Parquet gives a date, and pandas writes one as milliseconds. */
const date = z
  .union([z.string(), z.number(), z.date()])
  .nullish()
  .transform((given) => (typeof given === 'string' ? given.replace(ZONELESS, '$1T$2Z') : given))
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
    fail_to_pass: names.optional(),
    pass_to_pass: names.optional(),
    requirements: text,
    interface: text,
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
    const isPro = row.requirements != null || (row.fail_to_pass != null && row.FAIL_TO_PASS == null);
    return {
      id: row.instance_id,
      benchmark: isPro ? 'SWE-bench Pro' : 'SWE-bench',
      repo: row.repo,
      base: row.base_commit,
      pr: Number(/__.*-(\d+)$/.exec(row.instance_id)?.[1]) || null,
      statement: isPro ? proStatement(row.problem_statement, row.requirements, row.interface) : row.problem_statement,
      patch: row.patch,
      testPatch: row.test_patch,
      failToPass: row.FAIL_TO_PASS ?? row.fail_to_pass ?? [],
      passToPass: row.PASS_TO_PASS ?? row.pass_to_pass ?? [],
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
