import path from 'node:path/posix';
import type { Session } from '../sandbox/sandbox.ts';
import type { Question } from './job.ts';

const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

const answersIn = ({ scratch }: Session): string => `${scratch}/answers`;

/** Lays out a question's two folders. The brief is no template, since it quotes what others wrote. */
export async function poseQuestion(
  session: Session,
  { brief, files = {} }: Question,
): Promise<{ prompt: string; env: Record<string, string> }> {
  const env = { LOCKSTEP_MATERIAL: `${session.scratch}/material`, LOCKSTEP_ANSWERS: answersIn(session) };
  await session.write(
    env.LOCKSTEP_MATERIAL,
    // Joined to the root first, so that no name leads out of the folder.
    Object.entries(files).map(([name, text]) => ({ path: path.join('/', name).slice(1), content: Buffer.from(text) })),
  );
  await session.write(env.LOCKSTEP_ANSWERS, []);
  // An agent's own tools for files expand no variables.
  const places = Object.entries({ WORKSPACE: session.workspace, ...env }).map(([name, dir]) => `$${name} is ${dir}`);
  return { prompt: `${brief.trimEnd()}\n\nIn the sandbox, ${places.join(', ')}.\n`, env };
}

export async function readAnswers(session: Session, note: (line: string) => void): Promise<Record<string, string>> {
  const files = session.lost ? [] : await session.read(answersIn(session), MAX_ANSWER_BYTES);
  if (files !== 'too-large') return Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]));
  note(`The answers are over ${MAX_ANSWER_BYTES} bytes, so none was read.`);
  return {};
}
