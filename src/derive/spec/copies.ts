import { InfrastructureError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import type { Executor } from '../../jobs/executor.ts';
import { quote } from '../../sandbox/shell-words.ts';
import type { Subject } from './document.ts';

/** Where each toolchain keeps packages of its own, and the workspace, which holds the installed ones. */
const PLACES = {
  npm: '"$(dirname "$(readlink -f "$(command -v node)")")/../lib/node_modules" /usr/lib/node_modules /usr/share/nodejs',
  python: `$(python -c 'import sys; print(sys.base_prefix)')/lib/python3*/*-packages /usr/lib/python3/dist-packages`,
};

/** The copies of the library that an agent could read, found by looking from where it will stand. */
export async function findCopies(instance: Instance, subject: Subject, executor: Executor): Promise<string[]> {
  const { ecosystem, head, inventory } = subject;
  const tops = new Set(inventory.modules.map(({ name }) => name.split('.')[0]));
  const patterns =
    ecosystem === 'npm'
      ? head.packages.flatMap(({ name }) => (name ? [`*/node_modules/${name}/package.json`] : []))
      : ['*-packages', '*/_vendor', '*/vendor', '*/vendored'].flatMap((parent) =>
          [...tops].flatMap((top) => [`${parent}/${top}.py`, `${parent}/${top}/__init__.py`]),
        );
  if (patterns.length === 0) return [];
  const tests = patterns.map((pattern) => `-path ${quote(pattern)}`).join(' -o ');
  const command = `find "$WORKSPACE" ${PLACES[ecosystem]} -type f \\( ${tests} \\) 2>/dev/null | sed 's/^/copy: /'`;
  const { log, effort } = await executor.attempt({ instance, agent: { kind: 'command', command } });
  if (effort.stopReason !== 'finished') throw new InfrastructureError(`the search for copies did not finish: ${log}`);
  return [...new Set(log.match(/(?<=^copy: ).*/gm))];
}
