import { casesOf } from '../../audit/audit.ts';
import { openBank } from '../../audit/judge/bank.ts';
import { type Examiner, learn } from '../../audit/judge/learn.ts';
import { DEFAULT_HOLDOUT, type Example, labelledProperties, loadExamples, split } from '../../audit/labels.ts';
import { score } from '../../audit/score.ts';
import { EXIT, InputError } from '../../instance/errors.ts';
import { checkedClient } from '../../model/client.ts';
import type { LabelFlags } from '../commands/audit.ts';
import { localExecutorFor } from '../execution.ts';
import { formatLearning, formatScores } from '../print/audit.ts';
import { note, print, printJson, status } from '../terminal.ts';
import { checkOptionsFor, DEFAULT_BANK, judgeFor } from './audit.ts';

async function examplesIn(file: string, flags: LabelFlags): Promise<{ examples: Example[]; missing: string[] }> {
  const { examples, missing } = await loadExamples(file, flags.instances, flags);
  if (missing.length > 0)
    note(`Left out: ${missing.length} labelled instance(s) that were not found, such as ${missing[0]}.`);
  return { examples, missing };
}

async function examinerFor(flags: LabelFlags): Promise<Omit<Examiner, 'model'>> {
  const executor = await localExecutorFor(flags, { scripted: true });
  const options = { ...checkOptionsFor(flags), fresh: flags.fresh };
  const wanted = (example: Example): ReturnType<typeof labelledProperties> =>
    labelledProperties(example).filter((property) => property === (flags.only ?? property));
  return {
    casesOf: (example) => casesOf(example.subject, wanted(example), executor, options),
    concurrency: executor.concurrency,
    signal: executor.signal,
    onProgress: (done, total) => status(`${done}/${total} instances`),
  };
}

export async function learnFrom(file: string, flags: LabelFlags): Promise<void> {
  const bankFile = flags.bank ?? DEFAULT_BANK;
  const opened = await openBank(bankFile);
  if (!flags.model) throw new InputError('audit learn needs --model');
  const model = await checkedClient(flags.model);
  const { examples, missing } = await examplesIn(file, flags);
  const { training, heldOut } = split(examples, flags.holdout ?? DEFAULT_HOLDOUT);
  if (training.length === 0) throw new InputError(`${file}: every instance is held out. Lower --holdout.`);

  const examiner = { ...(await examinerFor(flags)), model };
  const learning = await learn(training, opened, examiner, flags.batch).finally(() => status(''));
  if (flags.json) printJson({ format: 1, heldOut: heldOut.length, missing, ...learning });
  else print(formatLearning(learning, heldOut.length, bankFile));
  if (learning.unjudged.length > 0) process.exitCode = EXIT.infrastructure;
}

export async function scoreOn(file: string, flags: LabelFlags): Promise<void> {
  const { model, bank } = await judgeFor(flags);
  const { examples, missing } = await examplesIn(file, flags);
  // The checks learn nothing, so without a model every label is fair to score on.
  const { heldOut } = split(examples, flags.holdout ?? (model ? DEFAULT_HOLDOUT : 1));
  if (heldOut.length === 0) throw new InputError(`${file}: no instance is held out. Raise --holdout.`);
  const seen = heldOut.filter(({ subject }) => bank?.learnedFrom.includes(subject.id)).length;
  if (seen > 0)
    note(`The bank has been through ${seen} of these instances. None is shown a lesson learned from itself.`);

  // No mutation can change the checks' label, so they are worth their time only as evidence for a judge.
  const examiner = await examinerFor({ ...flags, mutations: flags.mutations ?? (model ? undefined : 0) });
  const scores = await score(heldOut, { ...examiner, model, bank }).finally(() => status(''));
  const counts = { labelled: examples.length, scored: heldOut.length };
  if (flags.json)
    printJson({ format: 1, model: model?.model ?? null, ...counts, seenByBank: seen, missing, ...scores });
  else print(formatScores(scores, counts));
  if (scores.results.some(({ method, unjudged }) => method !== 'checks' && unjudged > 0))
    process.exitCode = EXIT.infrastructure;
}
