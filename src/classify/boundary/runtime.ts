import { mentions, oneLine } from '../../common/text.ts';
import type { Evidence } from '../../instance/failure.ts';
import { cite, type Versions } from '../codebase.ts';
import type { Diagnostic } from '../diagnostics.ts';
import { siblingNamed } from '../interface.ts';
import type { Output } from '../outputs.ts';
import type { Mismatch } from './mismatch.ts';

const REFUSAL = /(?<![\w.:])(40[0-9]|41[05]|422|501)(?![\w.:]\w)|not found|not allowed/i;

const isAboutShape = ({ kind, message }: Diagnostic): boolean =>
  ['member', 'key', 'shape', 'signature'].includes(kind) || /^(Type|Attribute)Error|ClassCast/.test(message);

/** A blamed repository called a sibling that is not at fault, and the sibling choked on what it was given. */
export function crossedStack(diagnostic: Diagnostic, blamed: readonly string[]): Mismatch[] {
  const [thrower] = diagnostic.frames;
  const caller = diagnostic.frames.find(({ repo }) => repo !== thrower?.repo);
  if (!thrower || !caller || thrower.test || caller.test || !isAboutShape(diagnostic)) return [];
  if (blamed.includes(thrower.repo) || !blamed.includes(caller.repo)) return [];
  const { repo, file, line } = caller;
  const text = `${repo} calls into ${thrower.repo} (${cite(caller)}), which cannot use what it is given: ${diagnostic.message} (${cite(thrower)})`;
  return [{ kind: 'stack', repo, other: thrower.repo, file, line, names: [], text }];
}

/** A compiler or the runtime objects to how one repository uses another. */
export function namingSibling(diagnostic: Diagnostic, versions: Versions): Mismatch[] {
  const { compiler, message, subject, frames } = diagnostic;
  const [other, place] = [siblingNamed(diagnostic, versions)?.repo, frames[0]];
  if (!other || !place) return [];
  const { repo, file, line } = place;
  const text = `${repo} ${compiler ? 'does not compile' : 'fails'} against ${other}: ${message} (${cite(place)})`;
  return [{ kind: 'diagnostic', repo, other, file, line, names: subject ? [subject] : [], text }];
}

function reply({ kind, names }: Mismatch, outputs: readonly Output[]): Evidence | undefined {
  const fits = (line: string): boolean => {
    const named = names.some((name) => mentions(line, name));
    return kind === 'status' ? named : REFUSAL.test(line) && (named || kind === 'route');
  };
  for (const { origin, name, text } of outputs) {
    const line = text.split('\n').find(fits);
    const where = origin.endsWith('service') ? `the service ${name} logs` : `${name} reports`;
    if (line) return { kind: 'http', text: `${where}: ${oneLine(line, 200)}` };
  }
  return undefined;
}

/** The line of output that bears out a mismatch that was read from the code. */
export function confirmation(
  mismatch: Mismatch,
  diagnostics: readonly Diagnostic[],
  outputs: readonly Output[],
): Evidence | undefined {
  const { kind, names, repo, file, line } = mismatch;
  const fits = ({ kind, message, frames }: Diagnostic): boolean =>
    kind !== 'undefined' &&
    !message.startsWith('Assertion') &&
    (names.some((name) => mentions(message, name)) ||
      frames.some((at) => at.repo === repo && at.file === file && at.line === line));
  const thrown = diagnostics.find(fits);
  if (thrown) return { kind: 'diagnostic', text: `running it gives ${thrown.message}` };
  return kind === 'name' || kind === 'signature' ? undefined : reply(mismatch, outputs);
}
