import { InfrastructureError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import { moduleName } from '../languages/python/ecosystem/modules.ts';
import type { Snapshot } from '../languages/shared/ecosystem.ts';
import { quote } from '../sandbox/shell-words.ts';

export interface Sought {
  ecosystem: 'python' | 'npm';
  head: Snapshot;
  code: readonly string[];
  /** The folders on Python's path. */
  roots: readonly string[];
}

/** Where each toolchain keeps packages of its own. The workspace holds those that setup installs. */
const PLACES = {
  npm: '"$(dirname "$(readlink -f "$(command -v node)")")/../lib/node_modules" /usr/lib/node_modules /usr/share/nodejs',
  python: `"$(python3 -c 'import sys; print(sys.base_prefix)')"/lib/python3*/*-packages /usr/lib/python3/dist-packages /usr/local/lib/python3*/*-packages`,
};

function patternsFor({ ecosystem, head, code, roots }: Sought): string[] {
  if (ecosystem === 'npm') {
    const names = head.packages.flatMap(({ name, dir }) =>
      name && code.some((file) => file.startsWith(dir)) ? name : [],
    );
    return names.flatMap((name) => ['node_modules', 'nodejs'].map((parent) => `*/${parent}/${name}/package.json`));
  }
  const tops = [...new Set(code.flatMap((file) => moduleName(file, roots)?.split('.')[0] ?? []))];
  return ['*-packages', '*/_vendor', '*/vendor', '*/vendored'].flatMap((parent) =>
    tops.flatMap((top) => [`${parent}/${top}.py`, `${parent}/${top}/__init__.py`]),
  );
}

/** The copies of the library that an agent could read, found by looking from where it will stand. */
export async function findCopies(instance: Instance, sought: Sought, executor: Executor): Promise<string[]> {
  const tests = patternsFor(sought).map((pattern) => `-path ${quote(pattern)}`);
  if (tests.length === 0) return [];
  const command = `{ find "$WORKSPACE" ${PLACES[sought.ecosystem]} -type f \\( ${tests.join(' -o ')} \\); } 2>/dev/null | sed 's/^/copy: /'`;
  const { log, effort } = await executor.attempt({ instance, agent: { kind: 'command', command } });
  if (effort.stopReason !== 'finished') throw new InfrastructureError(`the search for copies did not finish: ${log}`);
  return [...new Set(log.match(/(?<=^copy: ).*/gm))];
}
