import { mapLimited } from '../jobs/batch.ts';
import { type Label, labelOfChecks, PROPERTIES, type Property } from './audit-record.ts';
import type { Bank } from './judge/bank.ts';
import { judge } from './judge/judge.ts';
import type { Examiner } from './judge/learn.ts';
import { retrieve } from './judge/retrieve.ts';
import { type Example, namesOf } from './labels.ts';

const METHODS = ['checks', 'rubric', 'bank'] as const;

export interface Prediction {
  id: string;
  property: Property;
  method: (typeof METHODS)[number];
  expected: Label;
  label: Label | 'unjudged';
}

/** A fault is the positive class. What was not judged enters no rate, and a rate of nothing is null. */
export interface Metrics {
  truePositives: number;
  falsePositives: number;
  falseNegatives: number;
  trueNegatives: number;
  unjudged: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
  falsePositiveRate: number | null;
}

export interface Scores {
  results: (Pick<Prediction, 'property' | 'method'> & Metrics)[];
  predictions: Prediction[];
}

export function metricsOf(predictions: readonly Pick<Prediction, 'expected' | 'label'>[]): Metrics {
  const count = (expected: Label, label: Label): number =>
    predictions.filter((one) => one.expected === expected && one.label === label).length;
  const ratio = (part: number, rest: number): number | null => (part + rest === 0 ? null : part / (part + rest));
  const [hits, alarms, misses, passes] = [
    count('fault', 'fault'),
    count('ok', 'fault'),
    count('fault', 'ok'),
    count('ok', 'ok'),
  ];
  return {
    truePositives: hits,
    falsePositives: alarms,
    falseNegatives: misses,
    trueNegatives: passes,
    unjudged: predictions.filter(({ label }) => label === 'unjudged').length,
    precision: ratio(hits, alarms),
    recall: ratio(hits, misses),
    f1: ratio(2 * hits, alarms + misses),
    falsePositiveRate: ratio(alarms, passes),
  };
}

type Scorer = Omit<Examiner, 'model'> & Partial<Pick<Examiner, 'model'>> & { bank?: Bank };

async function predict(example: Example, { model, bank, casesOf, signal }: Scorer): Promise<Prediction[]> {
  const predictions: Prediction[] = [];
  for (const item of await casesOf(example)) {
    const { property, checked } = item;
    const expected = example.labels[property];
    const add = (method: Prediction['method'], label: Prediction['label']): void => {
      if (expected) predictions.push({ id: example.subject.id, property, method, expected, label });
    };
    add('checks', labelOfChecks(checked));
    if (!model) continue;
    const { label } = await judge(model, item, [], signal);
    add('rubric', label);
    if (!bank) continue;
    const lessons = retrieve(bank, item, namesOf(example));
    // With no lesson the question is the same, and asking again would only add chance to the comparison.
    add('bank', lessons.length === 0 ? label : (await judge(model, item, lessons, signal)).label);
  }
  return predictions;
}

/** Scores the checks alone; with a model, the fixed rubric; and with a bank too, the judge that uses it. */
export async function score(examples: readonly Example[], scorer: Scorer): Promise<Scores> {
  let done = 0;
  const predictOne = (example: Example): Promise<Prediction[]> =>
    predict(example, scorer).finally(() => scorer.onProgress?.(++done, examples.length));
  const predictions = (await mapLimited(examples, scorer.concurrency, predictOne)).flat();
  const results = PROPERTIES.flatMap((property) =>
    METHODS.flatMap((method) => {
      const own = predictions.filter((one) => one.property === property && one.method === method);
      return own.length === 0 ? [] : [{ property, method, ...metricsOf(own) }];
    }),
  );
  return { results, predictions };
}
