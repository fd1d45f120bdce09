import { git } from '../../git/git.ts';
import type { Candidate } from '../../instance/candidate.ts';
import type { Manifest } from '../../instance/manifest.ts';
import { licenceAt } from './licence.ts';
import type { Material } from './material.ts';

function utc(date: string): string {
  return new Date(date).toISOString().replace('.000', '');
}

/** Where an instance came from, and when: with the dates, a reader can tell what a model may have been trained on. */
export async function provenanceOf(
  candidate: Candidate,
  materials: readonly Material[],
): Promise<Manifest['metadata']> {
  const repos = await Promise.all(
    materials.map(async ({ part: { repo, name, gitDir, base, head }, messages, discussions }) => {
      const landedAt = utc(await git(gitDir, ['log', '-1', '--no-show-signature', '--format=%cI', head]));
      const begun = [...messages.map(({ authoredAt }) => authoredAt), ...discussions.map(({ pull }) => pull.createdAt)];
      const facts = {
        repo,
        pr: candidate.repos.find((each) => each.repo === repo)?.pr ?? null,
        issues: [...new Set(discussions.flatMap(({ issues }) => issues.map((issue) => issue.name)))],
        base,
        head,
        startedAt: [...begun.filter((date) => Date.parse(date)).map(utc), landedAt].sort()[0] ?? landedAt,
        landedAt,
        license: await licenceAt(gitDir, base),
      };
      return [name, facts] as const;
    }),
  );
  return {
    candidate: candidate.id,
    ...(candidate.score !== undefined && { score: candidate.score }),
    startedAt: repos.map(([, facts]) => facts.startedAt).sort()[0] ?? null,
    landedAt:
      repos
        .map(([, facts]) => facts.landedAt)
        .sort()
        .at(-1) ?? null,
    repos: Object.fromEntries(repos),
  };
}
