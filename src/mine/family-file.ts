import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { exists } from '../store/files.ts';
import { packagePath } from '../store/package.ts';
import { readYaml } from '../store/yaml.ts';
import { familyFileSchema } from './formats.ts';

/** `given` is a file, or the name of one that ships in mining/families. */
export async function readFamily(given: string): Promise<z.output<typeof familyFileSchema>> {
  const dir = packagePath('mining/families');
  const bundled = (await readdir(dir)).map((file) => path.basename(file, '.yaml')).sort();
  if (bundled.includes(given)) return readYaml(path.join(dir, `${given}.yaml`), familyFileSchema);
  if (await exists(given)) return readYaml(given, familyFileSchema);
  throw new InputError(`${given}: no such file, and no bundled family. Those are ${bundled.join(', ')}.`);
}
