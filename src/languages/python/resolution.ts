import { remember } from '../../common/memory.ts';
import type { Resolution, Sources } from '../shared/resolution.ts';

/** Each file under every dotted name that it may have. */
function modulesOf(code: Sources): Map<string, string> {
  return remember(code, 'python modules', () => {
    const modules = new Map<string, string>();
    for (const file of code.files.keys()) {
      if (!file.endsWith('.py')) continue;
      const dotted = file.replace(/(^|\/)__init__\.py$|\.py$/, '').replaceAll('/', '.');
      for (const name of [dotted, dotted.replace(/^(.*\.)?(src|lib|python)\./, ''), `${code.repo}.${dotted}`]) {
        modules.set(name.replace(/\.$/, ''), file);
      }
    }
    return modules;
  });
}

const hasUnder = (code: Sources, prefix: string): boolean =>
  [...modulesOf(code).keys()].some((name) => `${name}.`.startsWith(`${prefix}.`));

export const resolution: Resolution = {
  namesOf: (code) => [...modulesOf(code).keys()].map((name) => name.split('.')[0] ?? ''),
  resolve(module, _file, repos) {
    if (module.startsWith('.')) return repos[0] && { code: repos[0] };
    for (const code of repos) {
      const file = modulesOf(code).get(module);
      if (file) return { code, files: [file] };
    }
    const namespace = repos.find((code) => hasUnder(code, module));
    if (namespace) return { code: namespace };
    const code = repos.find((one) => hasUnder(one, module.split('.')[0] ?? ''));
    return code && { code, files: [] };
  },
  submodule: (module, name) => `${module}.${name}`,
  grants: ({ target: { code, files = [] } }, name) =>
    /^__\w+__$/.test(name) ||
    files.some(
      (file) =>
        code.outline(file)?.exports.includes('__getattr__') ||
        (file.endsWith('__init__.py') && code.files.has(file.replace('__init__.py', () => `${name}.py`))),
    ),
};
