import { rm } from 'node:fs/promises';
import path from 'node:path';
import { type Authorship, isAuthored, withAuthorship } from '../build/authored.ts';
import { writeAuthored } from '../build/instance-folder.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import { readIfPresent, writeAtomically } from '../store/files.ts';
import { readText } from '../store/input.ts';
import { type LoadOptions, loadInstance, MANIFEST_FILE } from '../store/instances.ts';
import { saveVerification } from '../verify/stored.ts';
import { type Draft, listOf, TASK_ANSWER, WAIVERS_ANSWER } from './draft.ts';

// What authoring leaves in an instance's folder.

export const DRAFT_FILE = 'task.draft.md';
export const FINDINGS_FILE = 'task.findings.md';

const earlierFile = (number: number): string => `task.earlier${number > 1 ? `.${number}` : ''}.md`;

/** The task from before any author, whose words may be other people's. */
export async function originalTask({ dir, task, manifest }: Instance): Promise<string> {
  return isAuthored(manifest) ? ((await readIfPresent(path.join(dir, earlierFile(1))))?.toString() ?? '') : task;
}

export async function saveDraft(
  { dir }: Instance,
  { answers, findings }: Pick<Draft, 'answers' | 'findings'>,
): Promise<void> {
  const waivers = answers[WAIVERS_ANSWER] ? `\nThe waivers that it proposed:\n\n${answers[WAIVERS_ANSWER]}` : '';
  await writeAtomically(path.join(dir, DRAFT_FILE), answers[TASK_ANSWER] ?? '');
  await writeAtomically(path.join(dir, FINDINGS_FILE), listOf(findings) + waivers);
}

/** Makes a draft the instance's task. Nothing here waits on a job, so an interrupt lets it finish. */
export async function adopt(
  instance: Instance,
  draft: Draft,
  authorship: Omit<Authorship, 'waive'>,
  options: LoadOptions,
): Promise<void> {
  const { dir } = instance;
  if ((await loadInstance(dir, options)).digest !== instance.digest)
    throw new InputError(`${dir} changed while its task was being written. The draft is in ${DRAFT_FILE}.`);
  const file = path.join(dir, MANIFEST_FILE);
  const manifest = withAuthorship(await readText(file), { ...authorship, waive: draft.waive }, file);
  await keepEarlier(instance);
  await writeAuthored(dir, `${draft.answers[TASK_ANSWER]?.trim()}\n`, manifest);
  const authored = await loadInstance(dir, options);
  const { digest, codeDigest } = authored;
  await saveVerification(authored, { ...draft.verification, digest, codeDigest });
  for (const name of [DRAFT_FILE, FINDINGS_FILE]) await rm(path.join(dir, name), { force: true });
}

/** No earlier task is ever written over. */
async function keepEarlier({ dir, task }: Instance): Promise<void> {
  for (let number = 1; ; number++) {
    const file = path.join(dir, earlierFile(number));
    const kept = await readIfPresent(file);
    if (!kept) return writeAtomically(file, task);
    if (kept.toString() === task) return;
  }
}
