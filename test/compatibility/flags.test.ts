import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';

/** A line for each command, flag and choice, so that adding one never changes the line of another. */
function linesOf(command, parent = []) {
  const words = [...parent, command.name()];
  const operands = command.registeredArguments.map(
    ({ required, variadic }) => `${required ? 'ARG' : '[ARG]'}${variadic ? '...' : ''}`,
  );
  const flags = command.options.flatMap(({ long, required, mandatory, argChoices = [], defaultValue }) => [
    [long, required && 'VALUE', mandatory && '(required)', defaultValue !== undefined && `(${defaultValue})`],
    ...argChoices.map((choice) => [`${long}=${choice}`]),
  ]);
  const own = [operands, ...flags].map((rest) => [...words, ...rest].filter(Boolean).join(' '));
  return [...own, ...command.commands.flatMap((inner) => linesOf(inner, words))];
}

const current = linesOf(createProgram());
const promised = readFileSync(path.join(import.meta.dirname, 'flags.txt'), 'utf8')
  .trim()
  .split('\n');

it('keeps every command, flag and default that was released', () => {
  expect(promised.filter((line) => !current.includes(line))).toEqual([]);
});

it('has no new one that flags.txt does not promise to keep', () => {
  expect(current.filter((line) => !promised.includes(line))).toEqual([]);
});
