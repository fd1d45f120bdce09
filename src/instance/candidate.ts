import { z } from 'zod';
import { CATEGORIES, commitSchema } from './manifest.ts';

export const repoNameSchema = z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'must be OWNER/REPO');

const candidateRepoSchema = z.object({
  repo: repoNameSchema,
  pr: z.number().int().positive().nullable().default(null),
  base: commitSchema,
  head: commitSchema,
  url: z.string().min(1).optional(),
});

/** A change that may span repositories: facts only. `base..head` is each part as it landed. */
export const candidateSchema = z.object({
  format: z.literal(1).default(1),
  id: z.string().min(1),
  repos: z.array(candidateRepoSchema).min(1),
  category: z.enum(CATEGORIES).optional(),
  score: z.number().optional(),
  evidence: z.array(z.unknown()).optional(),
});

export type Candidate = z.output<typeof candidateSchema>;
export type CandidateRepo = z.output<typeof candidateRepoSchema>;
