import path from 'node:path';
import { keyOf, readIfPresent, writeAtomically } from '../store/files.ts';

/** A model's answer, kept beside the instances, so that a batch that is run again pays for none twice. */
export async function remembered(out: string, question: unknown[], ask: () => Promise<string>): Promise<string> {
  const file = path.join(out, '.answers', `${keyOf(...question)}.txt`);
  const known = await readIfPresent(file);
  if (known) return known.toString();
  const answer = await ask();
  await writeAtomically(file, answer);
  return answer;
}
