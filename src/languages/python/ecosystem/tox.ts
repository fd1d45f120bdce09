import { looseToml, tableAt, textsOf } from '../../shared/loose.ts';
import { linesOf } from './ini.ts';
import type { Tree } from './project.ts';
import { expandIncludes, namesIn } from './requirement.ts';

export interface ToxEnvironment {
  /** Requirements. */
  lines: string[];
  extras: string[];
  groups: string[];
  /** As `NAME = value`. */
  variables: string[];
}

/** tox's environment for tests, less the lines that hold only for some of its variants. */
export function toxOf(tree: Tree): ToxEnvironment {
  const settings = tableAt(tree.pyproject, 'tool').tox;
  const table = tableAt(settings ?? looseToml(tree.text('tox.toml') ?? ''), 'env_run_base');
  const ini = tree.ini('tox.ini');
  const values = (key: string): string[] => {
    const own = ['testenv', 'testenv:py', 'testenv:test', 'testenv:tests'].map((name) => ini[name]?.[key] ?? '');
    const text = own.join('\n').replace(/\{\[(.+?)\](\w+)\}/g, (_, section, name) => ini[section]?.[name] ?? '');
    return [...textsOf(table[key]), ...linesOf(text)]
      .map((line) => line.replace(/^![\w.]+ ?: *|\{tox(inidir|_root)\}\/?/g, ''))
      .filter((line) => !/^[\w{}!,.-]+ ?:|\{/.test(line));
  };
  return {
    lines: expandIncludes(values('deps'), tree.dir, tree.snapshot),
    extras: namesIn(values('extras').join()),
    groups: namesIn(values('dependency_groups').join()),
    variables: [...values('setenv'), ...values('set_env')],
  };
}
