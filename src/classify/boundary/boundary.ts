import { distinct } from '../../common/collections.ts';
import type { Evidence } from '../../instance/failure.ts';
import { cite, type Versions } from '../codebase.ts';
import { type Diagnostic, diagnosticsIn } from '../diagnostics.ts';
import type { Output } from '../outputs.ts';
import { brokenAgreements } from './agreements.ts';
import { keyOf, type Mismatch } from './mismatch.ts';
import { missingNames } from './names.ts';
import { confirmation, crossedStack, namingSibling } from './runtime.ts';
import { wrongCalls } from './signatures.ts';

export interface Boundary {
  /** Where the repositories disagree. Empty when nothing shows that they do. */
  disagreements: Evidence[];
  /** Errors that arose in a blamed repository and concern it alone, or it and a hidden test. */
  local: Evidence[];
  /** Whether what was run bears out the disagreements or, failing those, the local errors. */
  executed: boolean;
  /** The names in dispute. */
  disputed: string[];
}

const MOST_SHOWN = 4;

/** Mismatches between what is imported or called and what is defined. */
function misuses(versions: Versions): Mismatch[] {
  // What we misread in the reference, which works, we misread in the submission too.
  const misread = new Set(missingNames(versions.reference, versions.base).map(keyOf));
  const names = missingNames(versions.submitted, versions.base).filter((one) => !misread.has(keyOf(one)));
  return [...names, ...wrongCalls(versions)];
}

function localError({ message, frames: [place] }: Diagnostic): Evidence {
  if (!place) return { kind: 'diagnostic', text: `running it gives ${message}` };
  const { repo, file, line } = place;
  const what = place.test ? 'is not what a hidden test expects' : 'fails in its own code';
  return { kind: 'diagnostic', repo, file, line, text: `${repo} ${what}: ${message} (${cite(place)})` };
}

/** Reads the code and what it printed for signs that a blamed repository and a sibling disagree. */
export function examineBoundary(versions: Versions, outputs: readonly Output[], blamed: readonly string[]): Boundary {
  const diagnostics = outputs.flatMap((output) => diagnosticsIn(output, versions));
  const matters = ({ repo, other }: Mismatch): boolean => blamed.includes(repo) || blamed.includes(other);
  const certain = misuses(versions).filter(matters);
  const agreements = brokenAgreements(versions, outputs.map(({ text }) => text).join('\n'), diagnostics);
  const read = distinct([...certain, ...agreements.mismatches.filter(matters)], (one) => `${one.repo}/${cite(one)}`);
  const confirmations = read.map((one) => confirmation(one, diagnostics, outputs));

  const slips = agreements.slips.filter(({ repo }) => blamed.includes(repo)).map(({ word }) => word);
  const isSlip = ({ kind, subject = '' }: Diagnostic): boolean => kind === 'undefined' || slips.includes(subject);
  const ran = diagnostics
    .filter((one) => !isSlip(one))
    .flatMap((one) => [...namingSibling(one, versions), ...(slips.length > 0 ? [] : crossedStack(one, blamed))])
    .filter(matters);
  const local = diagnostics.filter((one) => {
    const [place] = one.frames;
    return place ? !place.test && blamed.includes(place.repo) && (isSlip(one) || one.kind === 'member') : isSlip(one);
  });

  const unfit = diagnostics.filter(({ kind, compiler, frames }) => frames[0]?.test && (compiler || kind === 'export'));

  // What was seen to happen outweighs a likeness of words.
  const borneOut = confirmations.find(Boolean);
  const seen = ran.length > 0 || borneOut !== undefined;
  const standing = read.filter(
    (one, index) => confirmations[index] || certain.includes(one) || (!seen && local.length === 0),
  );
  const mismatches = distinct([...standing, ...ran], ({ names, text }) => names.toSorted().join() || text);
  const evidence = mismatches
    .slice(0, MOST_SHOWN)
    .map(({ kind, text, repo, file, line }): Evidence => ({ kind, text, repo, file, line }));
  if (borneOut && !mismatches.some((one) => ran.includes(one))) evidence.push(borneOut);
  return {
    disagreements: evidence,
    local: distinct([...local, ...unfit].map(localError), ({ text }) => text).slice(0, MOST_SHOWN),
    executed: mismatches.length > 0 ? seen : local.length > 0,
    disputed: mismatches.flatMap(({ names }) => names),
  };
}
