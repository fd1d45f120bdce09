import path from 'node:path';
import { quote } from '../../sandbox/shell-words.ts';
import { writeNewInstance } from '../../store/new-instance.ts';
import type { InitFlags } from '../commands/init.ts';
import { print, printJson, table } from '../terminal.ts';

const PARTS = [
  ['instance.yaml', 'the repositories, the environment and the suites'],
  ['task.md', 'all that the agent is told'],
  ['repos/', 'the repositories before the change, unless they come from a URL'],
  ['solution/', 'the reference: <repository>.patch, or a folder of files'],
  ['tests/', 'the hidden tests, in the same two forms'],
];

export async function init(dir: string, { json }: InitFlags): Promise<void> {
  const id = await writeNewInstance(dir);
  if (json) printJson({ id, dir: path.resolve(dir) });
  else
    print(`Made ${id}. Replace its parts with your own:\n${table(PARTS, '  ')}\nThen: lockstep verify ${quote(dir)}`);
}
