import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { type Manifest, manifestSchema, type Waivers } from '../instance/manifest.ts';
import { exists, readIfPresent } from '../store/files.ts';
import { listFiles } from '../store/instance-files.ts';
import { MANIFEST_FILE } from '../store/instances.ts';
import { readYaml } from '../store/yaml.ts';
import { withEntry } from '../store/yaml-edit.ts';
import type { InstanceFiles } from './instance-folder.ts';
import type { Row } from './rows.ts';

type Json = Manifest['metadata'][string];

/** What `author` adds to a manifest. */
export interface Authorship {
  taskWrittenBy: Json;
  authored: Json;
  waive: Waivers;
}

export function isAuthored({ metadata }: Manifest): boolean {
  return Boolean(metadata.authored);
}

/** The text of a manifest, with nothing else in it changed. `file` is for messages. */
export function withAuthorship(
  manifest: string,
  { waive = {}, ...metadata }: Partial<Authorship>,
  file: string,
): string {
  let text = manifest;
  for (const [section, entries] of Object.entries({ metadata, waive }))
    for (const [key, value] of Object.entries(entries)) text = withEntry(text, [section, key], value, file);
  return text;
}

/** The files with the task and the waivers that their row brings. */
export function withRow(files: InstanceFiles, { ready, waive = {} }: Row): InstanceFiles {
  const authorship = { waive, ...(ready && { taskWrittenBy: ready.from, authored: { from: ready.from } }) };
  const manifest = withAuthorship(String(files.get(MANIFEST_FILE)), authorship, MANIFEST_FILE);
  const given = new Map(files).set(MANIFEST_FILE, manifest);
  return ready ? given.set('task.md', ready.text) : given;
}

/** Such a task is kept elsewhere, and is one of the files that `build` wrote. */
const fromRowSchema = z.object({ from: z.string() });

/** The files to build over an instance. If `author` wrote its task, they leave its task alone and keep its waivers. */
export async function keepingAuthored(dir: string, files: InstanceFiles): Promise<InstanceFiles> {
  const file = path.join(dir, MANIFEST_FILE);
  const present = await readYaml(file, manifestSchema).catch(() => undefined);
  if (!present || !isAuthored(present) || !(await exists(path.join(dir, 'task.md')))) return files;
  if (fromRowSchema.safeParse(present.metadata.authored).success) return files;

  const patches = [...files.keys(), ...(await listFiles(dir))].filter((name) => /^(solution|tests)\//.test(name));
  for (const name of new Set(patches)) {
    if ((await readIfPresent(path.join(dir, name)))?.equals(Buffer.from(files.get(name) ?? ''))) continue;
    throw new InputError(`${dir} has a task that was authored for another ${name}. Move it away to build again.`);
  }
  const { taskWrittenBy = null, authored = null } = present.metadata;
  const authorship = { taskWrittenBy, authored, waive: present.waive ?? {} };
  const kept = new Map(files).set(MANIFEST_FILE, withAuthorship(String(files.get(MANIFEST_FILE)), authorship, file));
  kept.delete('task.md');
  return kept;
}
