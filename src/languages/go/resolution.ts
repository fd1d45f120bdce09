import { posix } from 'node:path';
import { packageNames, pathInPackage, type Resolution } from '../shared/resolution.ts';

export const resolution: Resolution = {
  namesOf: (code) => packageNames(code, 'go'),
  resolve(module, _file, repos) {
    for (const code of repos) {
      const dir = pathInPackage(code, 'go', module);
      if (dir === undefined) continue;
      return {
        code,
        files: [...code.files.keys()].filter((file) => file.endsWith('.go') && posix.dirname(file) === dir),
      };
    }
    return undefined;
  },
};
