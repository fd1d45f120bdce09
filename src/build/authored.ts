import path from 'node:path';
import { InputError } from '../instance/errors.ts';
import { type Manifest, manifestSchema, type Waivers } from '../instance/manifest.ts';
import { exists, readIfPresent } from '../store/files.ts';
import { listFiles } from '../store/instance-files.ts';
import { MANIFEST_FILE } from '../store/instances.ts';
import { readYaml } from '../store/yaml.ts';
import { withEntry } from '../store/yaml-edit.ts';
import type { InstanceFiles } from './instance-folder.ts';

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
export function withAuthorship(manifest: string, { waive, ...metadata }: Authorship, file: string): string {
  let text = manifest;
  for (const [section, entries] of Object.entries({ metadata, waive }))
    for (const [key, value] of Object.entries(entries)) text = withEntry(text, [section, key], value, file);
  return text;
}

/** The files to build over an instance. If that was authored, they leave its task alone and keep its waivers. */
export async function keepingAuthored(dir: string, files: InstanceFiles): Promise<InstanceFiles> {
  const file = path.join(dir, MANIFEST_FILE);
  const present = await readYaml(file, manifestSchema).catch(() => undefined);
  if (!present || !isAuthored(present) || !(await exists(path.join(dir, 'task.md')))) return files;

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
