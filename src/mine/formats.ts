import { z } from 'zod';
import { solvableSchema } from '../audit/solvable/record.ts';
import { candidateSchema, repoNameSchema } from '../instance/candidate.ts';
import { waiversSchema } from '../instance/manifest.ts';
import { targetsSchema } from '../instance/pack.ts';
import { verificationSchema } from '../instance/verification.ts';
import { CLUE_KINDS } from './change.ts';
import { discussionSchema } from './github/discussion.ts';
import { journalEntrySchema } from './github/journal.ts';

const evidenceSchema = z.object({
  kind: z.enum(CLUE_KINDS),
  /** `owner/repo#12` or `owner/repo@commit`. */
  upstream: z.string(),
  downstream: z.string(),
  detail: z.string(),
  weight: z.number(),
});

/** A candidate as `mine` writes it. */
export const minedCandidateSchema = z.object({
  ...candidateSchema.shape,
  title: z.string(),
  landedAt: z.iso.datetime(),
  score: z.number().min(0).max(1),
  evidence: z.array(evidenceSchema),
});

/** A line of the bundled catalogue: a candidate, with what `verify` said of it. */
export const catalogueEntrySchema = z.strictObject({
  ...candidateSchema.omit({ evidence: true }).shape,
  family: z.string(),
  languages: z.array(z.string()),
  landedAt: z.iso.datetime(),
  foundBy: z.enum(['mine', 'reading']),
  verdict: z.literal('joint'),
  /** How often each cell ran. */
  repeat: z.number().int().positive(),
  /** Added and removed, in the reference's source files. */
  changedLines: z.number().int().nonnegative().optional(),
  /** What `audit` made of the blind trials of its task, which is tasks/ID.md. */
  solvable: solvableSchema.shape.basis.optional(),
  blind: z.strictObject({ attempts: z.number().int().positive(), resolved: z.number().int().nonnegative() }).optional(),
  waive: waiversSchema.optional(),
  /** Its suites reach a sibling's process over a socket. */
  services: z.boolean().optional(),
  join: verificationSchema.shape.join,
  targets: targetsSchema.optional(),
  /** SPDX expressions, in the order of `repos`. Null where none was recognised. */
  licenses: z.array(z.string().nullable()).optional(),
  /** The other rows that hold one of its repositories' changes. */
  sharesWith: z.array(z.string()).optional(),
});

export const ownerNameSchema = z.string().regex(/^[\w.-]+$/, 'must be the name of an organisation or a user');

/** Repositories that are mined together. */
export const familyFileSchema = z
  .strictObject({
    format: z.literal(1, 'this version of Lockstep reads format 1').default(1),
    description: z.string().optional(),
    orgs: z.array(ownerNameSchema).default([]),
    repos: z.array(repoNameSchema).default([]),
    /** By server or native library, its clients or bindings. */
    serves: z.record(repoNameSchema, z.array(repoNameSchema)).default({}),
  })
  .refine(({ orgs, repos }) => orgs.length + repos.length > 0, 'needs repos or orgs')
  .superRefine(({ orgs, repos, serves }, context) => {
    const members = new Set([...orgs, ...repos].map((name) => name.toLowerCase()));
    for (const repo of Object.entries(serves).flat(2)) {
      const name = repo.toLowerCase();
      if (members.has(name) || members.has(name.slice(0, name.indexOf('/')))) continue;
      context.addIssue({ code: 'custom', path: ['serves'], message: `names ${repo}, which is not in the family` });
    }
  });

export type Evidence = z.output<typeof evidenceSchema>;
export type MinedCandidate = z.output<typeof minedCandidateSchema>;

export const STORED_FORMATS = {
  'github-journal': journalEntrySchema,
  'github-discussion': discussionSchema,
  'catalogue-entry': catalogueEntrySchema,
  'mined-candidate': minedCandidateSchema,
  family: familyFileSchema,
  // The name under which its schema was first published.
  ecosystem: familyFileSchema,
};
