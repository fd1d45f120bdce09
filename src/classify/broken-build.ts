import type { Evaluation } from '../instance/evaluation.ts';
import type { Evidence } from '../instance/failure.ts';
import type { Instance } from '../instance/instance.ts';
import { languageOfFile } from '../instance/language.ts';
import { oneLine } from '../syntax/nodes.ts';
import { type Codebase, cite, siblingsOf, type Versions } from './codebase.ts';
import { type Diagnostic, diagnosticsIn, type Output, outputsOf, repoOfService } from './diagnostics.ts';
import { framesIn } from './frames.ts';
import { siblingNamed } from './interface.ts';
import { mentions } from './spelling.ts';

export interface Breakage {
  evidence: Evidence[];
  /** False when only our own parser objects. */
  executed: boolean;
}

const MOST_SHOWN = 3;

/** Whether it kept code from being compiled or loaded, as opposed to failing once that code was called. */
function stopsLoading({ kind, compiler, frames, output }: Diagnostic): boolean {
  if (compiler || output.origin === 'build' || output.origin === 'dead-service') return true;
  if (kind === 'syntax' || kind === 'module' || kind === 'export') return true;
  const whole = output.origin === 'unreached' || output.origin === 'suite';
  if (frames[0]?.scope === 'module') return true;
  const calledByTest = frames.some(({ test }) => test);
  return (
    whole && frames.some(({ test, scope }) => !test && (scope === 'module' || (scope === 'anonymous' && !calledByTest)))
  );
}

function firstError(code: Codebase | undefined, file: string): { text: string; line?: number } | undefined {
  const text = code?.files.get(file);
  if (text === undefined || !/(^|\/)package\.json$/.test(file)) return code?.outline(file)?.errors[0];
  try {
    JSON.parse(text.replace(/^\uFEFF/, ''));
    return undefined;
  } catch {
    return { text: 'not valid JSON' };
  }
}

/** Files of the submission that do not parse, where the grammar has no trouble with the other versions. */
export function unparsedFiles({ submitted, reference, base }: Versions, repo: string): Evidence[] {
  const [code, before] = [submitted.get(repo), base.get(repo)];
  return (code && before ? code.differences(before) : []).flatMap((file) => {
    const error = firstError(code, file);
    if (!error || firstError(before, file) || firstError(reference.get(repo), file)) return [];
    const { line, text } = error;
    return [{ kind: 'syntax', repo, file, line, text: `${repo} does not parse: ${text} (${cite({ file, line })})` }];
  });
}

/** Whether anything at all failed to build, load or start. If not, no repository needs to be run by itself. */
export function showsBreakage(instance: Instance, evaluation: Evaluation, versions: Versions): boolean {
  return outputsOf(instance, evaluation).some(
    (output) =>
      ['build', 'dead-service'].includes(output.origin) || diagnosticsIn(output, versions.submitted).some(stopsLoading),
  );
}

/** A failed import that comes with no stack is placed by what it asked for. */
function placed(diagnostic: Diagnostic, code: Codebase): Diagnostic {
  const { kind, subject, frames } = diagnostic;
  if (frames.some(({ test }) => !test) || (kind !== 'export' && kind !== 'module') || !subject) return diagnostic;
  for (const file of frames.length > 0 ? [] : code.mentioning(subject)) {
    const line = code.outline(file)?.imports.find(({ name, module }) => name === subject || module === subject)?.line;
    if (line)
      return { ...diagnostic, frames: [{ repo: code.repo, file, line, test: false, scope: 'module', offset: 0 }] };
  }
  return diagnostic;
}

function ownDiagnostics(
  diagnostics: Diagnostic[],
  repo: string,
  versions: Versions,
  disputed: readonly string[],
): Diagnostic[] {
  const here = diagnostics.filter(({ frames: [place] }) => place?.repo === repo && !place.test);
  const atBoundary = here.filter(
    (one) =>
      siblingNamed(one, versions) ||
      (one.kind !== 'syntax' && one.kind !== 'undefined' && disputed.some((name) => mentions(one.message, name))),
  );
  // One unknown name sets off other complaints in its file.
  const follows = (one: Diagnostic): boolean =>
    one.kind !== 'syntax' &&
    !(one.kind === 'undefined' && one.subject) &&
    atBoundary.some(({ frames }) => frames[0]?.file === one.frames[0]?.file);
  return here.filter((one) => !atBoundary.includes(one) && !follows(one));
}

/** A failed build or service of this repository whose log gives no place. */
function isUnexplained(
  output: Output,
  instance: Instance,
  repo: string,
  versions: Versions,
  disputed: readonly string[],
): boolean {
  const { origin, name, text, dir } = output;
  if (origin !== 'build' && origin !== 'dead-service') return false;
  if ((origin === 'build' ? name : (repoOfService(instance, name) ?? repo)) !== repo) return false;
  if (diagnosticsIn(output, versions.submitted).some(({ frames }) => frames.length > 0)) return false;
  if (framesIn(text, versions.submitted, dir).some((frame) => frame.test || frame.repo !== repo)) return false;
  const complaints = text
    .split('\n')
    .filter((line) => /error|cannot|fail|missing|not /i.test(line))
    .join('\n');
  return ![...disputed, ...siblingsOf(versions.submitted, repo).map((code) => code.repo)].some((word) =>
    mentions(complaints, word),
  );
}

const verb = ({ compiler, kind, output }: Diagnostic): string =>
  kind === 'syntax'
    ? 'parse'
    : compiler || output.origin === 'build'
      ? 'compile'
      : output.origin === 'dead-service'
        ? 'start'
        : 'load';

/**
 * Why a repository is broken by itself, if it is. `alone` is the failed evaluation of its patch with the others at the
 * reference, and `disputed` holds the names on which it and a sibling disagree.
 */
export function breakageOf(
  instance: Instance,
  repo: string,
  alone: Evaluation,
  versions: Versions,
  disputed: readonly string[],
): Breakage | undefined {
  const code = versions.submitted.get(repo);
  if (!code) return undefined;
  const outputs = outputsOf(instance, alone);
  const diagnostics = outputs
    .flatMap((output) => diagnosticsIn(output, versions.submitted))
    .filter(stopsLoading)
    .map((one) => placed(one, code));
  const own = ownDiagnostics(diagnostics, repo, versions, disputed).flatMap((one): Evidence[] => {
    const { file = '', line } = one.frames[0] ?? {};
    return [
      {
        kind: 'diagnostic',
        repo,
        file,
        line,
        text: `${repo} does not ${verb(one)}: ${one.message} (${cite({ file, line })})`,
      },
    ];
  });
  const unexplained = outputs
    .filter((output) => isUnexplained(output, instance, repo, versions, disputed))
    .map(({ origin, name, text }): Evidence => {
      const what = origin === 'build' ? `the build of ${repo} fails` : `the service ${name} does not start`;
      const why =
        text.trim().split('\n').slice(-3).join(' ') || alone.services.find((one) => one.name === name)?.problem;
      return {
        kind: origin === 'build' ? 'build' : 'service',
        repo,
        text: why ? `${what}: ${oneLine(why, 200)}` : what,
      };
    });
  const seen = [...new Map([...own, ...unexplained].map((one) => [one.text, one])).values()];
  if (seen.length > 0) return { evidence: seen.slice(0, MOST_SHOWN), executed: true };
  // A compiler that has read the file knows better than our grammar.
  const compiled = (file = ''): boolean =>
    ['go', 'rust', 'java'].includes(languageOfFile(file) ?? '') ||
    (/\.[cm]?tsx?$/.test(file) && alone.builds.some((one) => one.repo === repo && one.ok));
  const unparsed = unparsedFiles(versions, repo).filter(({ file }) => !compiled(file));
  return unparsed.length > 0
    ? { evidence: unparsed.slice(0, MOST_SHOWN), executed: diagnostics.some(({ kind }) => kind === 'syntax') }
    : undefined;
}
