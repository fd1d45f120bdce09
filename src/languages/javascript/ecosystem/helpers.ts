import { hereDocument } from '../../../common/shell-words.ts';
import { TOOLS } from '../../shared/ecosystem.ts';
import { setupAsset } from '../../shared/toolchain.ts';

export const NPM_TOOLS = `${TOOLS}/npm`;

type Helper = 'installed' | 'install' | 'link' | 'run-tests' | 'probe' | 'mocha-reporter' | 'tap-reporter';

/** Where setup puts one of the scripts of assets/setup/npm, as a shell word. */
export function helper(name: Helper): string {
  return `"${NPM_TOOLS}/${name}.cjs"`;
}

export function writeHelpers(names: readonly Helper[]): string {
  const write = (name: Helper): string => hereDocument(`cat >${helper(name)}`, setupAsset(`npm/${name}.cjs`));
  return [`mkdir -p "${NPM_TOOLS}"`, ...names.map(write)].join('\n');
}

/** Runs a helper with data on its standard input. */
export function callHelper(name: Helper, data: unknown, argument = ''): string {
  return hereDocument(`node ${helper(name)} ${argument}`.trimEnd(), JSON.stringify(data));
}
