import { quote } from '../common/shell-words.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Instance } from '../instance/instance.ts';
import type { Executor } from '../jobs/executor.ts';
import type { Ruled } from './spec/inventory.ts';

/** The copies of the library that an agent could read, found by looking from where it will stand. */
export async function findCopies(instance: Instance, library: Ruled, executor: Executor): Promise<string[]> {
  const { places, patterns } = library.rules.copies(library);
  const tests = patterns.map((pattern) => `-path ${quote(pattern)}`);
  if (tests.length === 0) return [];
  const command = `{ find "$WORKSPACE" ${places} -type f \\( ${tests.join(' -o ')} \\); } 2>/dev/null | sed 's/^/copy: /'`;
  const { log, effort } = await executor.attempt({ instance, agent: { kind: 'command', command } });
  if (effort.stopReason !== 'finished') throw new InfrastructureError(`the search for copies did not finish: ${log}`);
  return [...new Set(log.match(/(?<=^copy: ).*/gm))];
}
