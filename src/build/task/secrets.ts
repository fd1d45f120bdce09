import { newSecretLinesOf } from '../../analysis/leaks.ts';
import { git } from '../../git/git.ts';
import { isBot } from '../../mine/screen.ts';
import { checklistItem } from './boilerplate.ts';
import { type Material, readAtBase } from './material.ts';
import { type Secrets, solutionFinder } from './scrub.ts';

const TEMPLATE = /(^|\/)(pull_request|merge_request|issue)_templates?\b/i;

export async function secretsOf(materials: readonly Material[]): Promise<Secrets> {
  const sources = materials.flatMap((material) => material.sources);
  const vocabulary = new Set([
    ...materials.flatMap(({ part }) => part.repo.toLowerCase().split('/')),
    ...sources.flatMap(({ text }) => text.match(/\b[a-z]+\b/g) ?? []),
  ]);
  const everyone = materials.flatMap(({ messages, discussions }) =>
    [...messages, ...discussions].flatMap(({ people }) => people),
  );
  const givenNames = everyone.flatMap((name) => /^\p{Lu}\p{Ll}{3,}(?= )/u.exec(name) ?? []);
  // A login may be an ordinary word, or the project's own name.
  const people = [...new Set([...everyone, ...givenNames])].filter(
    (name) => name.length > 2 && name !== 'GitHub' && !isBot(name) && !vocabulary.has(name.toLowerCase()),
  );
  // Comments cite as messages do, but for the tags that start their lines.
  const code = [...sources, ...materials.flatMap(({ tests }) => tests)].flatMap(({ text, lines }) => [
    lines.join('\n'),
    ...(text.match(/(?<=^[ \t/*#]{0,40})@\w+/gm) ?? []),
  ]);
  const parts = materials.map(({ part }) => part);
  const histories = await Promise.all(parts.map(({ gitDir, head }) => git(gitDir, ['rev-list', head])));
  const templates = await Promise.all(parts.map((part) => readAtBase(part, (path) => TEMPLATE.test(path))));
  return {
    repos: parts.map(({ repo }) => repo.toLowerCase().replace(/.*\//, '')),
    commits: new Set(histories.join('\n').match(/^\w{7}/gm)),
    people: people.sort((a, b) => b.length - a.length),
    code: code.join('\n'),
    isSolution: solutionFinder(sources.flatMap(newSecretLinesOf)),
    templateItems: new Set(templates.flatMap((text) => text.split('\n').flatMap((line) => checklistItem(line) ?? []))),
  };
}
