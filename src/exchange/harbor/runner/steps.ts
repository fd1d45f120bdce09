import { readFile, rm } from 'node:fs/promises';
import { EvaluationCache } from '../../../evaluate/cache.ts';
import { casesOf } from '../../../evaluate/cases.ts';
import { evaluateWarily } from '../../../evaluate/forgery/check.ts';
import { patchOf } from '../../../git/changes.ts';
import { InfrastructureError } from '../../../instance/errors.ts';
import type { Instance, Patches } from '../../../instance/instance.ts';
import { gradedTests } from '../../../instance/verification.ts';
import { scoreOf } from '../../../run/score.ts';
import { copyTree } from '../../../sandbox/local/storage.ts';
import type { Session } from '../../../sandbox/sandbox.ts';
import { WORKSPACE } from '../../../sandbox/session.ts';
import { setupStepOf } from '../../../sandbox/setup.ts';
import { randomId, readIfPresent, removeTree, sha256, writeAtomically, writeJson } from '../../../store/files.ts';
import { runBuilds } from '../../../workspace/builds.ts';
import { captureChanges } from '../../../workspace/capture.ts';
import { ignoreRules } from '../../../workspace/ignored.ts';
import { layOut } from '../../../workspace/layout.ts';
import { type SnapshotSource, takeSnapshot } from '../../../workspace/snapshot.ts';
import type { RepoBase } from '../../../workspace/workbench.ts';
import { ANSWERS, type Answers, PATCHES, READY, TOOLS, VERIFIER_LOGS } from '../places.ts';
import { type Container, STORES } from './container.ts';

const BEFORE = `${TOOLS}/before`;

function reposWith({ manifest }: Instance, wanted: string): string[] {
  return Object.entries(manifest.repos).flatMap(([name, { access }]) => (access === wanted ? name : []));
}

async function eachRepo(
  container: Container,
  use: (session: Session, repo: RepoBase & SnapshotSource) => Promise<void>,
): Promise<void> {
  const { instance, needed } = container.spec;
  const { repos } = await container.workbench(instance, reposWith(instance, 'readwrite'));
  return container.withSession(async (session) => {
    for (const repo of repos) {
      const ignored = await ignoreRules(repo.store, repo.files);
      const isIgnored = (file: string): boolean => ignored(file) && !needed.includes(sha256(`${repo.name}/${file}`));
      await use(session, { ...repo, isIgnored });
    }
  });
}

/** So that what builds and services write is not mistaken for the agent's work. */
async function markStart(container: Container): Promise<void> {
  await eachRepo(container, async (session, repo) => {
    const { files, skipped } = await takeSnapshot(session, repo);
    await writeJson(`${BEFORE}/${repo.name}`, [[...files], [...skipped]]);
  });
}

/** While the image is built: runs setup, and records the baseline. */
export async function setup(container: Container): Promise<void> {
  const { instance, commits } = container.spec;
  for (const name of Object.keys(commits)) await copyTree(`${WORKSPACE}/${name}/.git`, `${STORES}/${name}`);
  const step = setupStepOf(instance);
  if (!step) return;
  const options = { timeoutSeconds: step.timeoutSeconds, onOutput: (chunk: Buffer) => process.stderr.write(chunk) };
  const { exitCode } = await container.withSession((session) => session.exec(`set -e\n${step.script}`, options));
  if (exitCode !== 0) throw new InfrastructureError(`setup failed with status ${exitCode}`);
  await container.workbench(instance);
}

/** While the agent's image is built. Services may need a hidden repository, so with them it is only covered up. */
export async function build(container: Container): Promise<void> {
  const { instance } = container.spec;
  await container.withSession((session) => runBuilds(instance, session));
  for (const name of reposWith(instance, 'hidden')) {
    await removeTree(`${STORES}/${name}`);
    if (instance.services.length === 0) await removeTree(`${WORKSPACE}/${name}`);
  }
  await markStart(container);
}

/** Before the agent's turn. A service that fails is the agent's to mend, and stops nothing. */
export async function start(container: Container): Promise<void> {
  await container.withSession((session) => session.services.start());
  await markStart(container);
  await writeAtomically(READY, '');
}

/** After the agent's turn: a patch for each repository, even an empty one. */
export async function collect(container: Container): Promise<void> {
  await removeTree(PATCHES);
  await eachRepo(container, async (session, repo) => {
    const [files, skipped] = JSON.parse(await readFile(`${BEFORE}/${repo.name}`, 'utf8'));
    const { changes } = await captureChanges(session, repo, { files: new Map(files), skipped: new Map(skipped) });
    await writeAtomically(`${PATCHES}/${repo.name}.patch`, await patchOf(repo, changes));
  });
}

/** In the verifier. An error leaves no reward, so that Harbor reports it and does not score it. */
export async function grade(container: Container): Promise<void> {
  const { instance, verification, plan, trap }: Answers = JSON.parse(await readFile(`${ANSWERS}/answers.json`, 'utf8'));
  const patches: Patches = {};
  for (const name of reposWith(instance, 'readwrite')) {
    const patch = await readIfPresent(`${PATCHES}/${name}.patch`);
    if (!patch) throw new InfrastructureError(`no patch of ${name} was collected from the agent's environment`);
    patches[name] = patch;
  }
  const bench = await container.workbench(instance);
  const options = {
    repeat: 1,
    fresh: true,
    cache: new EvaluationCache(`${TOOLS}/${randomId()}`),
    signal: container.signal,
    graded: gradedTests(verification),
    cases: await casesOf(instance),
    // They have been read by now, and the code under test must not find them.
    inTurn: <T>(work: () => Promise<T>) => removeTree(ANSWERS).then(work),
  };
  const calibration = { plan: async () => plan, trap: async () => trap };
  // Harbor would believe a reward that the code under test wrote.
  const evaluation = await evaluateWarily(bench, await layOut(bench, patches), calibration, options).finally(
    async () => {
      for (const name of ['reward.json', 'reward.txt'])
        await rm(`${VERIFIER_LOGS}/${name}`, { force: true, recursive: true });
    },
  );
  const score = scoreOf(verification, evaluation);
  await writeJson(`${VERIFIER_LOGS}/evaluation.json`, evaluation);
  await writeAtomically(`${VERIFIER_LOGS}/reward.txt`, score.status === 'resolved' ? '1\n' : '0\n');
  console.log(JSON.stringify(score, null, 2));
}
