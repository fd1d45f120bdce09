import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { type CaseInput, caseInputSchema } from '../../instance/case.ts';
import { InputError, messageOf } from '../../instance/errors.ts';
import { nameSchema } from '../../instance/manifest.ts';
import { languageFor } from '../../languages/index.ts';
import type { ModelClient } from '../../model/client.ts';
import { tagged } from '../../model/quoting.ts';
import { readText, validate } from '../../store/input.ts';
import { readRecords } from '../../store/records.ts';
import { blocks } from '../markdown.ts';
import type { DeriveOptions } from '../outcome.ts';
import { remembered } from '../remembered.ts';
import type { Original } from './original.ts';

export const MOST_APIS = 20;

/** A program that calls the library and prints what it gets. */
export interface Driver {
  name: string;
  language: string;
  text: string;
  inputs: (CaseInput & { name: string })[];
}

function named(inputs: readonly CaseInput[]): Driver['inputs'] {
  return inputs.map((input, at) => ({ ...input, name: input.name ?? `case ${at + 1}` }));
}

export async function readDrivers(dir: string, languages: readonly string[]): Promise<Driver[]> {
  const names = await readdir(dir).catch((error: unknown) => {
    throw new InputError(`${dir}: this cannot be read as a folder (${messageOf(error)})`);
  });
  const drivers: Driver[] = [];
  for (const file of names.sort().filter((each) => !each.startsWith('.'))) {
    const { name: language = '', portSource } = languageFor(file) ?? {};
    if (!languages.includes(language) || portSource?.included?.test(file)) continue;
    const name = validate(nameSchema, path.parse(file).name, `the name of ${path.join(dir, file)}`);
    if (drivers.some((other) => other.name === name)) throw new InputError(`${dir}: two drivers are named ${name}`);
    const records = await readRecords(path.join(dir, `${name}.jsonl`), caseInputSchema, 'name');
    const inputs = named(records.map(({ value }) => value));
    const twin = inputs.findIndex((input, at) => inputs.findIndex((other) => other.name === input.name) !== at);
    if (twin >= 0) throw new InputError(`${records[twin]?.where}: another case has this name too`);
    drivers.push({ name, language, text: await readText(path.join(dir, file)), inputs });
  }
  if (drivers.length === 0) throw new InputError(`${dir}: it holds no driver in ${languages.join(' or ')}`);
  return drivers;
}

const writtenSchema = z.object({
  source: z.string().min(1),
  inputs: z.array(z.object(caseInputSchema.omit({ name: true }).shape)).min(1),
});

export async function writeDrivers(
  original: Original,
  model: ModelClient,
  count: number,
  { out, executor }: DeriveOptions,
): Promise<Driver[]> {
  const { language, manual } = original;
  const drivers: Driver[] = [];
  while (drivers.length < count) {
    const prompt = blocks(
      `Write a driver for this library: one ${language} program that calls 1 to ${MOST_APIS} of its functions on values ` +
        'from its arguments or standard input, and prints the results. It uses no other package, no file, no clock and ' +
        'no random number. Then give 30 varied inputs for it, with edge cases, on which it ends with status 0.',
      tagged('library', manual),
      ...drivers.map(({ text }) => `Exercise other parts than this driver does:\n${tagged('driver', text)}`),
    );
    const ask = async (): Promise<string> =>
      JSON.stringify((await model.json({ prompt, signal: executor.signal }, writtenSchema)).value);
    const { source, inputs } = writtenSchema.parse(JSON.parse(await remembered(out, [model.model, prompt], ask)));
    drivers.push({ name: `sample${drivers.length + 1}`, language, text: source, inputs: named(inputs) });
  }
  return drivers;
}
