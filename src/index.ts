/*
 * The library. Each job checks its arguments and calls what the command of the same name calls.
 * All of that is loaded on first use, so that importing this costs nothing.
 */
import type { ClassifyResult } from './api/classify.ts';
import type {
  AgentOptions,
  AuditOptions,
  AuthorOptions,
  BuildOptions,
  ClassifyOptions,
  GradeOptions,
  MineOptions,
  Options,
  PortOptions,
  ReportOptions,
  ReviewerOptions,
  RunOptions,
  SpecOptions,
  VerifyOptions,
} from './api/options.ts';
import type { Audit } from './audit/audit-record.ts';
import type { AuthorResult } from './author/author.ts';
import type { BuildResult } from './build/build.ts';
import type { PortResult } from './derive/port/port.ts';
import type { SpecResult } from './derive/spec/spec.ts';
import type { Candidate } from './instance/candidate.ts';
import type { Evaluation } from './instance/evaluation.ts';
import type { Trial } from './instance/trial.ts';
import type { Verification } from './instance/verification.ts';
import type { MineResult } from './mine/mine.ts';
import type { Report as Figures } from './report/report.ts';
import type { RunTrial } from './report/results.ts';
import type { Summary } from './run/summary.ts';

export type { OpenTurn } from './attempt/outside/protocol.ts';
export { InfrastructureError, InputError, LockstepError } from './instance/errors.ts';
export type { Failure, FailureMode } from './instance/failure.ts';
export type { Verdict } from './instance/verification.ts';
export type {
  AgentOptions,
  Audit,
  AuditOptions,
  AuthorOptions,
  AuthorResult,
  BuildOptions,
  BuildResult,
  Candidate,
  ClassifyOptions,
  ClassifyResult,
  Evaluation,
  GradeOptions,
  MineOptions,
  MineResult,
  Options,
  PortOptions,
  PortResult,
  ReportOptions,
  ReviewerOptions,
  RunOptions,
  SpecOptions,
  SpecResult,
  Summary,
  Trial,
  Verification,
  VerifyOptions,
};

export interface RunResult {
  summary: Summary;
  trials: Trial[];
}

export interface Report extends Figures {
  trials: RunTrial[];
}

/** One path, or several. */
type Paths = string | readonly string[];

const checks = (): Promise<typeof import('./api/arguments.ts')> => import('./api/arguments.ts');

/** As `lockstep mine`: finds changes that span repositories, in clones or on GitHub. */
export async function mine(options: MineOptions): Promise<MineResult> {
  const [{ optionsFor }, job] = await Promise.all([checks(), import('./api/mine.ts')]);
  return job.mine(optionsFor('mine', options));
}

/** As `lockstep build`. A source is a candidate, a file of them, or the URL of a pull request. */
export async function build(
  sources: string | Candidate | readonly (string | Candidate)[],
  options: BuildOptions,
): Promise<BuildResult[]> {
  const [{ optionsFor, sourcesOf }, job] = await Promise.all([checks(), import('./api/build.ts')]);
  return job.build(sourcesOf(sources), optionsFor('build', options));
}

/** As `lockstep verify`. Each path is an instance, or a folder that holds instances. */
export async function verify(paths: Paths, options: VerifyOptions = {}): Promise<Verification[]> {
  const [{ optionsFor, pathsOf }, job] = await Promise.all([checks(), import('./api/verify.ts')]);
  return job.verify(pathsOf(paths), optionsFor('verify', options));
}

/** As `lockstep author`: has an agent write each task, and keeps it if it passes the checks. */
export async function author(paths: Paths, options: AuthorOptions): Promise<AuthorResult[]> {
  const [{ optionsFor, pathsOf }, job] = await Promise.all([checks(), import('./api/author.ts')]);
  return job.author(pathsOf(paths), optionsFor('author', options));
}

/** As `lockstep audit`: checks that each task is clear and solvable, and that its tests are adequate. */
export async function audit(paths: Paths, options: AuditOptions = {}): Promise<Audit[]> {
  const [{ optionsFor, pathsOf }, job] = await Promise.all([checks(), import('./api/audit.ts')]);
  return job.audit(pathsOf(paths), optionsFor('audit', options));
}

/** As `lockstep run`, with any agent. */
export async function run(paths: Paths, options: RunOptions): Promise<RunResult> {
  const [{ optionsFor, pathsOf }, job] = await Promise.all([checks(), import('./api/run.ts')]);
  const { summary, trials } = await job.run(pathsOf(paths), optionsFor('run', options));
  return { summary, trials };
}

/** As `lockstep grade`: grades patches that were made elsewhere. */
export async function grade(predictionsFile: string, paths: Paths, options: GradeOptions): Promise<RunResult> {
  const [{ optionsFor, pathOf, pathsOf }, job] = await Promise.all([checks(), import('./api/grade.ts')]);
  const file = pathOf(predictionsFile, 'predictionsFile');
  const { summary, trials } = await job.grade(file, pathsOf(paths), optionsFor('grade', options));
  return { summary, trials };
}

/** As `lockstep classify`: finds the mode of each failure in a stored run again. */
export async function classify(dir: string, options: ClassifyOptions = {}): Promise<ClassifyResult> {
  const [{ optionsFor, pathOf }, job] = await Promise.all([checks(), import('./api/classify.ts')]);
  return job.classify(pathOf(dir, 'dir'), optionsFor('classify', options));
}

/** As `lockstep report --json --trials`: the figures of one run or many. */
export async function report(runs: Paths, options: ReportOptions = {}): Promise<Report> {
  const [{ optionsFor, pathsOf }, job] = await Promise.all([checks(), import('./api/report.ts')]);
  const { report: figures, results } = await job.report(pathsOf(runs, 'runs'), optionsFor('report', options));
  return { ...figures, trials: results.trials };
}

/** As `lockstep derive spec`: each library becomes the task of writing it from a document. */
export function derive(kind: 'spec', repos: Paths, options: SpecOptions): Promise<SpecResult[]>;
/** As `lockstep derive port`: a library becomes tasks of rewriting it in another language. */
export function derive(kind: 'port', repo: string, options: PortOptions): Promise<PortResult[]>;
export async function derive(
  kind: 'spec' | 'port',
  repos: Paths,
  options: SpecOptions | PortOptions,
): Promise<(SpecResult | PortResult)[]> {
  const [{ derivationOf, optionsFor, pathOf, pathsOf }, job] = await Promise.all([checks(), import('./api/derive.ts')]);
  return derivationOf(kind) === 'spec'
    ? job.spec(pathsOf(repos, 'repos'), optionsFor('spec', options as SpecOptions))
    : job.port(pathOf(repos as string, 'repo'), optionsFor('port', options as PortOptions));
}

/** The outcome of every test of one instance, with these diffs by repository. Nothing is scored or stored. */
export async function evaluate(
  instanceDir: string,
  diffs: Record<string, string | Uint8Array>,
  options: Options = {},
): Promise<Evaluation> {
  const [{ diffsOf, optionsFor, pathOf }, job] = await Promise.all([checks(), import('./api/evaluate.ts')]);
  return job.evaluate(pathOf(instanceDir, 'instanceDir'), diffsOf(diffs), optionsFor('evaluate', options));
}

/** The trials of a stored run, finished or not. */
export async function readRun(dir: string): Promise<RunResult> {
  const [{ pathOf }, { RunFolder }, { summarize }] = await Promise.all([
    checks(),
    import('./store/run-folder.ts'),
    import('./run/summary.ts'),
  ]);
  const folder = new RunFolder(pathOf(dir, 'dir'));
  const trials = await folder.readTrials(await folder.readRun());
  return { summary: summarize(trials), trials };
}
