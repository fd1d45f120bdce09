import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../../src/instance/errors.ts';
import { BuildError } from '../../src/languages/shared/ecosystem.ts';
import { COMMON, PARSERS } from './parsers.ts';

const numRuns = Number(process.env.LOCKSTEP_TEST_FUZZ ?? 200);

async function expectReadOrRefused(read, text) {
  try {
    await read(text);
  } catch (error) {
    if (error instanceof BuildError) return;
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/^f(:\d+)?: /);
  }
}

it.for(Object.keys(PARSERS))('any jumble is read as %s, or refused with its file named', async (name) => {
  const [read, pieces] = PARSERS[name];
  const jumble = fc.array(fc.constantFrom(...pieces, ...pieces, ...COMMON), { maxLength: 40, size: 'max' });
  const check = (parts) => expectReadOrRefused(read, parts.join(''));
  await fc.assert(fc.asyncProperty(jumble, check), { numRuns });
});

it.for(Object.keys(PARSERS))('a thousand of any one piece do not stall the reader of %s', async (name) => {
  // A stall shows as the test's own timeout.
  const [read, pieces] = PARSERS[name];
  for (const piece of [...pieces, ' ']) await expectReadOrRefused(read, `${piece.repeat(1000)}!`);
});
