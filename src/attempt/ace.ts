import { generateText, tool } from 'ai';
import { z } from 'zod';
import { lastLines } from '../common/text.ts';
import { CASE_SECONDS, checkCase } from '../evaluate/cases.ts';
import { InfrastructureError, messageOf } from '../instance/errors.ts';
import { changedRepos, type Instance } from '../instance/instance.ts';
import type { StopReason } from '../instance/trial.ts';
import type { Gateway } from '../model/gateway.ts';
import { tagged } from '../model/quoting.ts';
import { runBuilds } from '../workspace/builds.ts';
import { runBuiltin, through } from './builtin.ts';
import type { Toolbox } from './builtin-tools.ts';

const MOST_CASES = 50;
const MOST_FAILURES_SHOWN = 10;

const casesSchema = z.object({
  cases: z.array(
    z.object({
      command: z.string().describe('A shell command.'),
      stdout: z.string().describe('All that it must print, with its last newline.'),
    }),
  ),
});

type OwnCase = z.output<typeof casesSchema>['cases'][number];

export interface Assignment {
  gateway: Gateway;
  prompt: string;
  instance: Instance;
  retries: number;
  /** Keeps the work as it stands, to be scored when the turn is over. */
  endRound(): Promise<void>;
}

/** The builtin agent writes the code. Then, each round, a tester adds cases and the agent repairs what fails them. */
export async function runAce(
  toolbox: Toolbox,
  assignment: Assignment,
  log: (text: string) => void,
): Promise<StopReason> {
  const { prompt, instance, retries, endRound } = assignment;
  const cases: OwnCase[] = [];
  const isOver = (): boolean => toolbox.stop.aborted || toolbox.session.lost;
  let ending = await runBuiltin(toolbox, assignment, log);
  for (let round = 1; round <= retries && ending === 'finished' && !isOver(); round++) {
    await endRound();
    cases.push(...(await writeCases(assignment, cases, toolbox.stop)));
    if (isOver()) break;
    const failures = await failuresOf(toolbox, instance, cases);
    log(`[lockstep] Round ${round}: the tester has written ${cases.length} cases. Failures: ${failures.length}.`);
    if (failures.length === 0) continue;
    const request = [
      prompt,
      'An attempt is in place already. A tester, who read the task but not the code, found the failures below. ' +
        'Repair the code. Where a case contradicts the task, the task is right.',
      ...failures.slice(0, MOST_FAILURES_SHOWN),
    ];
    ending = await runBuiltin(toolbox, { ...assignment, prompt: request.join('\n\n') }, log);
  }
  return toolbox.session.lost ? 'crashed' : ending;
}

function homeOf(instance: Instance): string {
  return changedRepos(instance)[0] ?? '.';
}

/** The tester sees the task and its own earlier commands: no code, and nothing that is hidden. */
async function writeCases(
  { gateway, instance }: Assignment,
  earlier: readonly OwnCase[],
  stop: AbortSignal,
): Promise<OwnCase[]> {
  const prompt = [
    'You test a solution to the task below. Call submit_cases once, with up to 20 cases whose output the task settles, ' +
      `edge cases among them. Each command runs in the folder ${homeOf(instance)}, after the build.`,
    tagged('task', instance.task),
    ...(earlier.length > 0 ? [`You have these already:\n${earlier.map(({ command }) => command).join('\n')}`] : []),
  ].join('\n\n');
  const tools = { submit_cases: tool({ description: 'Hands the cases in.', inputSchema: casesSchema }) };
  try {
    const { toolCalls } = await generateText({ ...(await through(gateway)), tools, prompt });
    const cases = toolCalls.flatMap(({ input }) => casesSchema.safeParse(input).data?.cases ?? []);
    return cases.filter(({ command }) => command.trim() && !command.includes('\0')).slice(0, MOST_CASES);
  } catch (error) {
    if (stop.aborted || gateway.meter.failure?.cause === 'refusal') return [];
    throw new InfrastructureError(`The tester gave no answer: ${gateway.meter.failure?.problem ?? messageOf(error)}`);
  }
}

async function failuresOf(
  { session, stop, env }: Toolbox,
  instance: Instance,
  cases: readonly OwnCase[],
): Promise<string[]> {
  const builds = (await runBuilds(instance, session)).filter(({ repo }) => changedRepos(instance).includes(repo));
  const failures = builds.flatMap(({ repo, ok, log }) =>
    ok ? [] : `The build of ${repo} fails:\n${lastLines(log, 40)}`,
  );
  for (const { command, stdout } of cases) {
    if (stop.aborted || session.lost) break;
    const given = { format: 1 as const, name: command, args: [command], stdin: '', stdout };
    const { status, message } = await checkCase(session, { run: 'sh -c "$1"', dir: homeOf(instance) }, given, {
      timeoutSeconds: CASE_SECONDS,
      stop,
      env,
    });
    if (status !== 'passed') failures.push(`$ ${command}\n${message}`);
  }
  return failures;
}
