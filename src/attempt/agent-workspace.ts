import { patchOf } from '../git/changes.ts';
import { InputError } from '../instance/errors.ts';
import type { Execution, SetAside } from '../instance/evaluation.ts';
import { changedRepos, hasServices, type Patches, referenceFor } from '../instance/instance.ts';
import type { Restrictions, Session } from '../sandbox/sandbox.ts';
import { runBuilds } from '../workspace/builds.ts';
import { captureChanges } from '../workspace/capture.ts';
import { ignoreRules } from '../workspace/ignored.ts';
import { layOut, withHiddenTests, writerFor } from '../workspace/layout.ts';
import { type Snapshot, type SnapshotSource, takeSnapshot } from '../workspace/snapshot.ts';
import { changesOf, type RepoBase, type Workbench } from '../workspace/workbench.ts';
import type { AttemptJob } from './job.ts';
import { watchOutside } from './outside-files.ts';
import { offerServiceCommand } from './service-command.ts';

/** For each repository. An agent that runs an installer changes thousands. */
const MAX_IGNORED_LISTED = 50;

export interface Work {
  patches: Patches;
  setAside: SetAside[];
}

export interface AgentWorkspace {
  session: Session;
  builds: Execution['builds'];
  /** Ends every process, then reads back what changed since the workspace was opened. */
  capture(): Promise<Work>;
  /** What has changed so far. The session goes on. */
  checkpoint(): Promise<Patches>;
}

/** What is laid over the repositories, and what may be done to them. */
export interface View extends Restrictions {
  /** The repositories that are at the reference. */
  solved: string[];
  hiddenTests: boolean;
}

/** What the manifest allows, and with a focus, every other repository read-only. */
export function viewFor({
  instance,
  focus,
  revealTests,
}: Pick<AttemptJob, 'instance' | 'focus' | 'revealTests'>): View {
  const repos = Object.entries(instance.manifest.repos);
  const isOther = (name: string): boolean => focus !== undefined && focus.repo !== name;
  return {
    hidden: repos.filter(([, { access }]) => access === 'hidden').map(([name]) => name),
    readonly: repos
      .filter(([name, { access }]) => access === 'readonly' || (access === 'readwrite' && isOther(name)))
      .map(([name]) => name),
    solved: focus?.mode === 'single-side' ? changedRepos(instance).filter(isOther) : [],
    hiddenTests: focus?.mode === 'challenge' || revealTests === true,
  };
}

/** The environment as an agent finds it: built, restricted, with its services up. The caller closes the session. */
export async function openAgentWorkspace(bench: Workbench, signal: AbortSignal, view: View): Promise<AgentWorkspace> {
  const { instance } = bench;
  const { readonly, hidden } = view;
  const solved = await layOut(bench, referenceFor(view.solved));
  const layout = view.hiddenTests ? await withHiddenTests(bench, solved) : solved;
  const [invalid] = layout.invalidPatches;
  if (invalid) throw new InputError(`${instance.dir}: a patch for ${invalid.repo} does not apply: ${invalid.message}`);
  const session = await bench.environment.open({ signal, restrictions: { readonly, hidden } });
  try {
    if (layout.changes.size > 0) await (await writerFor(layout))(session);
    const builds = await runBuilds(instance, session);
    await session.restrict();
    await session.services.start();
    const checkServices = hasServices(instance) ? await offerServiceCommand(session) : undefined;
    const writtenOutside = await watchOutside(session, Object.keys(instance.manifest.repos), MAX_IGNORED_LISTED);
    // Taken after the builds, so that their output is not mistaken for the agent's work.
    const starts: Start[] = [];
    for (const repo of bench.repos.filter(({ name }) => !readonly.includes(name) && !hidden.includes(name))) {
      const source = await sourceOf(repo);
      starts.push({ repo, source, before: await takeSnapshot(session, source) });
    }
    const capture = async (): Promise<Work> => {
      checkServices?.();
      const outside = await writtenOutside();
      await session.halt();
      const { patches, setAside } = await readWork(session, starts);
      return { patches, setAside: [...setAside, ...outside] };
    };
    return { session, builds, capture, checkpoint: async () => (await readWork(session, starts)).patches };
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

async function readWork(session: Session, starts: readonly Start[]): Promise<Work> {
  const work: Work = { patches: {}, setAside: [] };
  for (const { repo, source, before } of starts) {
    const { changes, dropped } = await captureChanges(session, source, before);
    const patch = await patchOf(repo, changes);
    if (patch.length > 0) work.patches[repo.name] = patch;
    dropped.sort((a, b) => a.path.split('/').length - b.path.split('/').length);
    work.setAside.push(...dropped.slice(0, MAX_IGNORED_LISTED));
  }
  return work;
}
