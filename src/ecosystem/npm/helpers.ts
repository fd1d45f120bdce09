import { TOOLS } from '../ecosystem.ts';
import { setupAsset } from '../toolchain.ts';

export const NPM_TOOLS = `${TOOLS}/npm`;

type Helper = 'installed' | 'install' | 'link' | 'run-tests' | 'mocha-reporter';

/** Where setup puts one of the scripts of assets/setup/npm, as a shell word. */
export function helper(name: Helper): string {
  return `"${NPM_TOOLS}/${name}.cjs"`;
}

export function writeHelpers(names: readonly Helper[]): string {
  const write = (name: Helper): string => `cat >${helper(name)} <<'SCRIPT'\n${setupAsset(`npm/${name}.cjs`)}\nSCRIPT`;
  return [`mkdir -p "${NPM_TOOLS}"`, ...names.map(write)].join('\n');
}

/** Runs a helper with data on its standard input. No line of JSON can end the here-document. */
export function callHelper(name: Helper, data: unknown, argument = ''): string {
  return `node ${helper(name)} ${argument}<<'JSON'\n${JSON.stringify(data)}\nJSON`;
}
