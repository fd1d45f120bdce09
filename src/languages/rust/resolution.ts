import { distinct } from '../../common/collections.ts';
import { packageNames, type Resolution, type Sources } from '../shared/resolution.ts';

const cratesOf = (code: Sources): string[] =>
  [...packageNames(code, 'cargo'), code.repo].map((name) => name.replaceAll('-', '_'));

export const resolution: Resolution = {
  namesOf: cratesOf,
  resolve(module, _file, repos) {
    const code = repos.find((one) => cratesOf(one).includes(module.split('::')[0] ?? ''));
    return code && { code };
  },
  // A path can begin with any crate.
  implied(code, file) {
    const text = code.files.get(file) ?? '';
    const { uses = [], imports = [] } = code.outline(file) ?? {};
    const paths = uses.filter(({ line }) => !imports.some((one) => one.line === line));
    return distinct(paths, ({ receiver = '' }) => receiver).flatMap(({ receiver: module = '', line }) =>
      /^\w+$/.test(module) && text.includes(`${module}::`) ? [{ module, local: module, line }] : [],
    );
  },
};
