import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../instance/errors.ts';
import { nameSchema } from '../instance/manifest.ts';
import { unlessMissing, writeAtomically } from './files.ts';
import { listFiles } from './instance-files.ts';
import { MANIFEST_FILE } from './instances.ts';
import { packagePath } from './package.ts';

/** Under another name, so that the template is not itself taken for an instance. */
const TEMPLATE_MANIFEST = 'manifest.yaml';

/** Writes a small instance that verifies as it is, and gives its id. It overwrites nothing. */
export async function writeNewInstance(dir: string): Promise<string> {
  const id = path.basename(path.resolve(dir));
  const [fault] = nameSchema.safeParse(id).error?.issues ?? [];
  if (fault) throw new InputError(`${dir}: this folder's name becomes the id, which ${fault.message}`);
  const facts = await unlessMissing(stat(dir));
  if (facts && (!facts.isDirectory() || (await readdir(dir)).some((name) => !name.startsWith('.')))) {
    throw new InputError(`${dir} exists already, and is not an empty folder`);
  }
  const template = packagePath('assets/new-instance');
  for (const file of await listFiles(template)) {
    const text = await readFile(path.join(template, file), 'utf8');
    if (file !== TEMPLATE_MANIFEST) await writeAtomically(path.join(dir, file), text);
    else
      await writeAtomically(
        path.join(dir, MANIFEST_FILE),
        text.replace(/^id: .*\n/m, () => stringify({ id })),
      );
  }
  return id;
}
