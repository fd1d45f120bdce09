import { posix } from 'node:path';
import { remember } from '../../common/memory.ts';
import type { Resolution, Sources } from '../shared/resolution.ts';

const foldersOf = (code: Sources): string[] =>
  remember(code, 'java folders', () => [
    ...new Set([...code.files.keys()].filter((file) => file.endsWith('.java')).map((file) => posix.dirname(file))),
  ]);

export const resolution: Resolution = {
  namesOf: (code) => foldersOf(code).map((dir) => `${posix.basename(dir)}.`),
  resolve(module, _file, repos) {
    const folder = module.replace(/\.[A-Z].*/, '').replaceAll('.', '/');
    const code = repos.find((one) => foldersOf(one).some((dir) => `/${dir}`.endsWith(`/${folder}`)));
    return code && { code };
  },
};
