import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../store/package.ts';
import { quote } from './shell-words.ts';

export const ZONES = '/usr/share/zoneinfo';
export const UTC = `${ZONES}/Etc/UTC`;

/** By name, the files of /etc that test suites take for granted. They are the same on every host. */
export function ordinaryFiles(): Record<string, string> {
  const dir = packagePath('assets/machine');
  return Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(`${dir}/${name}`, 'utf8')]));
}

/** Shell text that adds those which an image lacks. Never for setup, where a package would find them in its way. */
export function addingOrdinaryFiles(): string {
  const add = ([name, text]: [string, string]): string =>
    `[ -s /etc/${name} ] || printf %s ${quote(text)} >/etc/${name}`;
  return [...Object.entries(ordinaryFiles()).map(add), `[ -e /etc/localtime ] || ln -s ${UTC} /etc/localtime`].join(
    '\n',
  );
}
