import picomatch from 'picomatch';
import { type Clone, cloneOf } from '../git/clones.ts';
import { git } from '../git/git.ts';
import { type MirrorOptions, mirrorWith, withoutCredentials } from '../git/mirror.ts';
import type { Candidate, CandidateRepo } from '../instance/candidate.ts';
import { InputError } from '../instance/errors.ts';
import { nameSchema } from '../instance/manifest.ts';
import type { RepoChange } from '../languages/shared/ecosystem.ts';
import { upstreamFirst } from '../languages/shared/order.ts';
import { type Recipes, recipeFor } from './recipes.ts';
import { copiesIn, needOf } from './siblings.ts';
import { readRevisions } from './snapshot.ts';
import { type Edits, type Split, splitChange } from './split.ts';
import { withUndeclaredPackages } from './undeclared.ts';

/** A repository's part of a candidate, read and split. */
export interface Part extends RepoChange {
  url: string;
  gitDir: string;
  edits: Split;
}

export interface Sources extends MirrorOptions {
  clones: readonly Clone[];
  recipes: Recipes;
}

/** Upstream first. */
export async function readParts(candidate: Candidate, sources: Sources): Promise<Part[]> {
  const read: Part[] = [];
  for (const entry of candidate.repos) read.push(await readPart(entry, folderName(entry, candidate), sources));
  const parts = withUndeclaredPackages(read);
  const own = parts.map((part) => withoutCopies(part, copiesIn(part, parts), sources.recipes));
  return upstreamFirst(own, needOf);
}

/** A committed copy of a sibling holds that sibling's patch, and would make this repository's seem enough alone. */
function withoutCopies(part: Part, copies: ReadonlySet<string>, recipes: Recipes): Part {
  const isKept = picomatch(recipeFor(recipes, part.repo).solution, { dot: true });
  const own = (edits: Edits): Edits => new Map([...edits].filter(([file]) => !copies.has(file) || isKept(file)));
  const edits = { solution: own(part.edits.solution), tests: own(part.edits.tests) };
  return { ...part, edits, solution: [...edits.solution.keys()], tests: [...edits.tests.keys()] };
}

/** The repository's own name, unless that is taken, is no folder name, or would be sorted as a number among keys. */
function folderName({ repo }: CandidateRepo, candidate: Candidate): string {
  const count = (wanted: string): number =>
    candidate.repos.filter((other) => `/${other.repo}`.toLowerCase().endsWith(`/${wanted.toLowerCase()}`)).length;
  if (count(repo) > 1) throw new InputError(`${repo} is listed twice. Give its whole change as one base and head.`);
  const short = repo.split('/')[1] ?? '';
  const fits = count(short) === 1 && nameSchema.safeParse(short).success && !/^(\d+|node_modules)$/.test(short);
  return fits ? short : repo.replace('/', '-').replace(/^[.-]/, '_');
}

async function readPart(entry: CandidateRepo, name: string, sources: Sources): Promise<Part> {
  const { repo } = entry;
  const url = cloneOf(sources.clones, repo)?.dir ?? entry.url ?? `https://github.com/${repo}`;
  const gitDir = await mirrorWith(url, [entry.base, entry.head], sources);
  const [base, head] = await readRevisions(gitDir, entry.base, entry.head);
  const edits = splitChange(base, head, recipeFor(sources.recipes, repo));
  const date = new Date(1000 * Number(await git(gitDir, ['log', '-1', '--format=%ct', entry.head])));
  const paths = { solution: [...edits.solution.keys()], tests: [...edits.tests.keys()] };
  return { name, repo, url: withoutCredentials(url), gitDir, base, head, date, edits, ...paths };
}
