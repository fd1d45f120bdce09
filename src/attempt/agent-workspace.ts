import { patchOf } from '../git/changes.ts';
import type { SetAside } from '../instance/evaluation.ts';
import type { Patches } from '../instance/instance.ts';
import type { Restrictions, Session } from '../sandbox/sandbox.ts';
import { runBuilds } from '../workspace/builds.ts';
import { ignoreRules } from '../workspace/ignore-rules.ts';
import { changesBetween, type Snapshot, type SnapshotSource, takeSnapshot } from '../workspace/snapshot.ts';
import { changesOf, type RepoBase, type Workbench } from '../workspace/workbench.ts';

/** For each repository. An agent that runs an installer changes thousands. */
const MAX_IGNORED_LISTED = 50;

export interface Work {
  patches: Patches;
  setAside: SetAside[];
}

export interface AgentWorkspace {
  session: Session;
  /** The task's file, as the agent sees it. */
  taskFile: string;
  /** Ends every process, then reads back what changed since the workspace was opened. */
  capture(): Promise<Work>;
}

/** The environment as an agent finds it: built, restricted, with its services up. The caller closes the session. */
export async function openAgentWorkspace(bench: Workbench, signal: AbortSignal): Promise<AgentWorkspace> {
  const { instance } = bench;
  const withAccess = (access: string): RepoBase[] =>
    bench.repos.filter(({ name }) => instance.manifest.repos[name]?.access === access);
  const names = (access: string): string[] => withAccess(access).map(({ name }) => name);
  const restrictions: Restrictions = { readonly: names('readonly'), hidden: names('hidden') };
  const session = await bench.environment.open({ signal, restrictions });
  try {
    await runBuilds(instance, session);
    await session.restrict();
    await session.services.start();
    await session.write(session.scratch, [{ path: 'task.md', content: Buffer.from(instance.task) }]);
    // Taken after the builds, so that their output is not mistaken for the agent's work.
    const starts: Start[] = [];
    for (const repo of withAccess('readwrite')) {
      const source = await sourceOf(repo);
      starts.push({ repo, source, before: await takeSnapshot(session, source) });
    }
    return { session, taskFile: `${session.scratch}/task.md`, capture: () => capture(session, starts) };
  } catch (error) {
    await session.close();
    throw error;
  }
}

interface Start {
  repo: RepoBase;
  source: SnapshotSource;
  before: Snapshot;
}

async function sourceOf(repo: RepoBase): Promise<SnapshotSource> {
  const ignored = await ignoreRules(repo.store, repo.files);
  const reference = changesOf(repo.reference);
  // A file that the solution needs counts even where git would ignore it.
  return { ...repo, isIgnored: (file) => ignored(file) && !reference.has(file) };
}

async function capture(session: Session, starts: readonly Start[]): Promise<Work> {
  await session.halt();
  const work: Work = { patches: {}, setAside: [] };
  for (const { repo, source, before } of starts) {
    const after = await takeSnapshot(session, source);
    const patch = await patchOf(repo, changesBetween(before.files, after));
    if (patch.length > 0) work.patches[repo.name] = patch;
    const dropped = [...after.skipped]
      .filter(([path, { stamp }]) => before.skipped.get(path)?.stamp !== stamp)
      .map(([path, { reason }]) => ({ repo: repo.name, path, reason }))
      .sort((a, b) => a.path.split('/').length - b.path.split('/').length);
    work.setAside.push(...dropped.slice(0, MAX_IGNORED_LISTED));
  }
  return work;
}
