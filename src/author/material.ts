import { z } from 'zod';
import { isGenerated } from '../analysis/file-roles.ts';
import { evaluateReference } from '../audit/trying.ts';
import { shorten } from '../common/text.ts';
import { readDiff, writeDiff } from '../git/diff.ts';
import type { Instance, Patches } from '../instance/instance.ts';
import type { TestRole, Verification } from '../instance/verification.ts';
import type { Executor } from '../jobs/executor.ts';
import { type Discussion, loadDiscussion } from '../mine/github/discussion.ts';

const FAILURE_CHARACTERS = 1500;
/** Hundreds of ids would crowd the patches out of the brief. */
const INLINE_GRADED_CHARACTERS = 12_000;

/** A file that the author is given. */
export interface Exhibit {
  file: string;
  content: string | Buffer;
  /** What of it belongs in the brief itself. */
  inline?: string;
}

export interface Material {
  exhibits: Exhibit[];
  /** What others wrote, apart from the task. */
  sources: { name: string; text: string }[];
}

const minedSchema = z.object({ repos: z.record(z.string(), z.object({ repo: z.string(), head: z.string() })) });

export async function readMaterial(
  instance: Instance,
  verification: Verification,
  executor: Executor,
  cacheDir: string,
): Promise<Material> {
  const { reference, hiddenTests } = await executor.prepare(instance);
  const { tests: atBase } = await executor.evaluate({ instance, patches: {}, repeat: 1 });
  const { tests: withChange } = await evaluateReference(instance, executor);
  const mined = Object.values(minedSchema.safeParse(instance.manifest.metadata).data?.repos ?? {});
  const discussions = await Promise.all(mined.map(({ repo, head }) => loadDiscussion(cacheDir, repo, head)));
  const said = discussions.flatMap((each) => (each ? textOf(each) : [])).join('\n\n');
  const failures = idsOf(verification, 'target').map(
    (id) => `${id}\n${shorten(atBase[id]?.message ?? atBase[id]?.status ?? 'absent', FAILURE_CHARACTERS)}\n`,
  );
  const patches = [...exhibitsOf('change', reference), ...exhibitsOf('tests', hiddenTests)];
  const discussion = `${instance.task}\n\n${said}`.trim();
  const graded = describeTests(instance, verification, Object.keys(withChange));
  return {
    exhibits: [
      { file: 'discussion.md', content: discussion, inline: discussion },
      ...patches,
      { file: 'graded.md', content: graded, inline: shorten(graded, INLINE_GRADED_CHARACTERS) },
      { file: 'failures.txt', content: failures.join('\n') },
      { file: 'guards.txt', content: idsOf(verification, 'guard').join('\n') },
    ],
    sources: [
      { name: 'the discussion', text: said },
      ...patches.map(({ file, content }) => ({ name: file, text: content.toString().replace(/^-.*/gm, '') })),
    ],
  };
}

function textOf({ issues, pull, reviews }: Discussion): string[] {
  return [...[...issues, pull].flatMap(({ title, body, comments }) => [`# ${title}`, body, ...comments]), ...reviews];
}

/** A lock file says little in many lines. Among the tests, what is generated may be a snapshot. */
function exhibitsOf(folder: 'change' | 'tests', patches: Patches): Exhibit[] {
  return Object.entries(patches).map(([repo, content]) => {
    const shown = readDiff(content).filter(({ path }) => folder === 'tests' || !isGenerated(path));
    return { file: `${folder}/${repo}.patch`, content, inline: writeDiff(shown).toString() };
  });
}

function idsOf({ tests }: Verification, role: TestRole['role']): string[] {
  return Object.keys(tests).filter((id) => tests[id]?.role === role);
}

function describeTests({ manifest }: Instance, verification: Verification, reported: readonly string[]): string {
  const needsOf = (id: string): string[] => verification.tests[id]?.needs ?? [];
  const line = (id: string): string => `- ${JSON.stringify(id)} ${needsOf(id).join(', ')}`.trim();
  const sections: [string, string[]][] = [
    ['Target tests, each with the repositories whose change it needs', idsOf(verification, 'target').map(line)],
    [
      'Guard tests that break when only a part of the change is made',
      idsOf(verification, 'guard')
        .filter((id) => needsOf(id).length > 0)
        .map(line),
    ],
    ['Waived already', idsOf(verification, 'waived').map(line)],
    ['Not graded, since they do not always pass even with the change', ungraded(verification, reported).map(line)],
    ['Suites', manifest.suites.map(({ name, dir, run }) => `- ${name}, in ${dir}: ${run.trim()}`)],
  ];
  return sections.flatMap(([title, lines]) => (lines.length > 0 ? `${title}:\n${lines.join('\n')}` : [])).join('\n\n');
}

/** A file that does not load at the base is reported as a test there. To list it would hide that its tests are graded. */
function ungraded(verification: Verification, reported: readonly string[]): string[] {
  return reported.filter((id) => ['flaky', 'regressed', 'never-passes'].includes(verification.tests[id]?.role ?? ''));
}
