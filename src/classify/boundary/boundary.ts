import type { Evidence } from '../../instance/failure.ts';
import { oneLine } from '../../syntax/nodes.ts';
import { cite, type Versions } from '../codebase.ts';
import { type Diagnostic, diagnosticsIn, type Output } from '../diagnostics.ts';
import { siblingNamed } from '../interface.ts';
import { mentions } from '../spelling.ts';
import { brokenAgreements } from './agreements.ts';
import { keyOf, type Mismatch } from './mismatch.ts';
import { missingNames } from './names.ts';
import { wrongCalls } from './signatures.ts';

export interface Boundary {
  /** Where the repositories disagree. Empty when nothing shows that they do. */
  disagreements: Evidence[];
  /** Errors that arose in a blamed repository and concern it alone. */
  local: Evidence[];
  /** Whether what was run bears out the disagreements or, failing those, the local errors. */
  executed: boolean;
  /** The names in dispute. */
  disputed: string[];
}

const MOST_SHOWN = 4;
const REFUSAL = /(?<![\w.:])(40[0-9]|41[05]|422|501)(?![\w.:]\w)|not found|not allowed/i;

/** A blamed repository called a sibling that is not at fault, and the sibling choked on what it was given. */
function crossedStack({ kind, message, frames }: Diagnostic, blamed: readonly string[]): Mismatch[] {
  const [thrower] = frames;
  const caller = frames.find(({ repo }) => repo !== thrower?.repo);
  if (
    !thrower ||
    !caller ||
    thrower.test ||
    caller.test ||
    blamed.includes(thrower.repo) ||
    !blamed.includes(caller.repo)
  )
    return [];
  if (!['member', 'key', 'shape', 'signature'].includes(kind) && !/^(Type|Attribute)Error|ClassCast/.test(message))
    return [];
  const { repo, file, line } = caller;
  const text = `${repo} calls into ${thrower.repo} (${cite(caller)}), which cannot use what it is given: ${message} (${cite(thrower)})`;
  return [{ kind: 'stack', repo, other: thrower.repo, file, line, names: [], text }];
}

function namingSibling(diagnostic: Diagnostic, versions: Versions): Mismatch[] {
  const [sibling, [place]] = [siblingNamed(diagnostic, versions), diagnostic.frames];
  if (!sibling || !place) return [];
  const { repo, file, line } = place;
  const text = `${repo} ${diagnostic.compiler ? 'does not compile' : 'fails'} against ${sibling.repo}: ${diagnostic.message} (${cite(place)})`;
  return [
    {
      kind: 'diagnostic',
      repo,
      other: sibling.repo,
      file,
      line,
      names: diagnostic.subject ? [diagnostic.subject] : [],
      text,
    },
  ];
}

/** The line of output that bears out a mismatch that was read from the code. */
function confirmation(
  mismatch: Mismatch,
  diagnostics: readonly Diagnostic[],
  outputs: readonly Output[],
): Evidence | undefined {
  const { kind, names, repo, file, line } = mismatch;
  const named = diagnostics.find(
    (one) =>
      one.kind !== 'undefined' &&
      !one.message.startsWith('Assertion') &&
      (names.some((name) => mentions(one.message, name)) ||
        one.frames.some((frame) => frame.repo === repo && frame.file === file && frame.line === line)),
  );
  if (named) return { kind: 'diagnostic', text: `running it gives ${named.message}` };
  if (kind === 'name' || kind === 'signature') return undefined;
  for (const { origin, name, text } of outputs) {
    const reply = text
      .split('\n')
      .find((one) =>
        kind === 'status'
          ? names.some((status) => mentions(one, status))
          : REFUSAL.test(one) && (kind === 'route' || names.some((word) => mentions(one, word))),
      );
    const where = origin.endsWith('service') ? `the service ${name} logs` : `${name} reports`;
    if (reply) return { kind: 'http', text: `${where}: ${oneLine(reply, 200)}` };
  }
  return undefined;
}

function distinct<T>(items: readonly T[], key: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(key(item)) && seen.add(key(item)));
}

/** Reads the code and what it printed for signs that a blamed repository and a sibling disagree. */
export function examineBoundary(versions: Versions, outputs: readonly Output[], blamed: readonly string[]): Boundary {
  const { submitted, reference, base } = versions;
  const diagnostics = outputs.flatMap((output) => diagnosticsIn(output, submitted));
  const matters = ({ repo, other }: Mismatch): boolean => blamed.includes(repo) || blamed.includes(other);
  // What we misread in the reference, which works, we misread in the submission too.
  const misread = new Set(missingNames(reference, base).map(keyOf));
  const certain = [
    ...missingNames(submitted, base).filter((one) => !misread.has(keyOf(one))),
    ...wrongCalls(versions),
  ].filter(matters);
  const agreements = brokenAgreements(versions, outputs.map(({ text }) => text).join('\n'));
  const read = distinct(
    [...certain, ...agreements.mismatches.filter(matters)],
    ({ repo, file, line }) => `${repo}/${file}:${line}`,
  );
  const confirmations = read.map((one) => confirmation(one, diagnostics, outputs));

  const slips = agreements.slips.filter(({ repo }) => blamed.includes(repo));
  const isSlip = ({ kind, subject }: Diagnostic): boolean =>
    kind === 'undefined' || slips.some(({ word }) => word === subject);
  const ran = diagnostics
    .filter((one) => !isSlip(one))
    .flatMap((one) => [...namingSibling(one, versions), ...(slips.length > 0 ? [] : crossedStack(one, blamed))])
    .filter(matters);
  const executed = ran.length > 0 || confirmations.some(Boolean);

  const local = diagnostics.flatMap((one): Evidence[] => {
    const [place] = one.frames;
    if (!place) return isSlip(one) ? [{ kind: 'diagnostic', text: `running it gives ${one.message}` }] : [];
    if (place.test || !blamed.includes(place.repo) || !(isSlip(one) || one.kind === 'member')) return [];
    const { repo, file, line } = place;
    return [
      { kind: 'diagnostic', repo, file, line, text: `${repo} fails in its own code: ${one.message} (${cite(place)})` },
    ];
  });

  // An error that was seen to happen inside one repository outweighs a likeness of words.
  const standing = read.filter(
    (one, index) => confirmations[index] || certain.includes(one) || (local.length === 0 && !executed),
  );
  const mismatches = distinct([...standing, ...ran], (one) =>
    one.names.length > 0 ? one.names.toSorted().join() : one.text,
  );
  const evidence = mismatches
    .slice(0, MOST_SHOWN)
    .map(({ kind, text, repo, file, line }): Evidence => ({ kind, text, repo, file, line }));
  const borneOut = confirmations.find(Boolean);
  return {
    disagreements:
      borneOut && !mismatches.some(({ kind }) => kind === 'diagnostic') ? [...evidence, borneOut] : evidence,
    local: distinct(local, ({ text }) => text).slice(0, MOST_SHOWN),
    executed: mismatches.length > 0 ? executed : local.length > 0,
    disputed: mismatches.flatMap(({ names }) => names),
  };
}
