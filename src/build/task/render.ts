import { PLACEHOLDER } from '../../analysis/wording.ts';
import type { Intent } from './intent.ts';
import type { Entry, Interface, Proven } from './interface.ts';

export interface Section {
  /** The repository's folder. */
  name: string;
  intent: Intent;
  needs: Interface;
}

export function code(text: string): string {
  const ticks = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const padding = /^`|`$/.test(text) ? ' ' : '';
  return `${ticks}${padding}${text.replaceAll('\n', '\\n')}${padding}${ticks}`;
}

/** The authors' words, with each paragraph once. The last repository is the one that users see, so it comes first. */
export function renderIntent(sections: readonly Section[], title: string): string {
  const seen = new Set<string>();
  const keyOf = (paragraph: string): string => paragraph.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  const fresh = (passages: readonly string[]): string[] =>
    passages.flatMap(paragraphsOf).filter((paragraph) => seen.size < seen.add(keyOf(paragraph)).size);
  const issues = fresh(sections.toReversed().flatMap(({ intent }) => intent.issues));
  const parts = sections.toReversed().flatMap(({ name, intent }) => {
    const told = fresh(intent.passages);
    const documented = fresh([intent.documentation]);
    const lines = [
      ...told,
      ...(documented.length > 0 ? ['As its documentation will put it:', quoted(documented)] : []),
    ];
    return [`## In ${code(name)}`, ...(lines.length > 0 ? lines : [intent.title || title])];
  });
  return [...(issues.length > 0 ? ['## The problem', ...issues] : []), ...parts].join('\n\n');
}

/** A code block stays whole, and a heading of the source becomes plain emphasis. */
function paragraphsOf(text: string): string[] {
  const paragraphs = text.match(/(?:```[\s\S]*?(?:```|$)|[^\n]|\n(?!\n))+/g) ?? [];
  return paragraphs
    .map((each) => (each.includes('```') ? each : each.replace(/^#{1,6} +(.*)/gm, '**$1**')).trim())
    .filter(Boolean);
}

function quoted(paragraphs: readonly string[]): string {
  return paragraphs.map((paragraph) => `> ${paragraph.replaceAll('\n', '\n> ')}`).join('\n>\n');
}

function tidied(signature: string): string {
  return signature
    .replace(/ # (noqa|type)(: ?\S+)?/g, '')
    .replace(/\( /g, '(')
    .replace(/,? \)/g, ')');
}

/** Those that decide how a thing is called. Others are the solution's business. */
const CALLING_DECORATOR = /^@(\w+\.)?(staticmethod|classmethod|(async)?contextmanager|dataclass)\b/;

function formOf({
  kind,
  name,
  signature,
  parameters,
  decorators = [],
}: Entry['definition']): [kind: string, shown: string] {
  if (decorators.some((each) => each.endsWith('.setter'))) return ['settable property', name];
  if (decorators.some((each) => each.endsWith('property'))) return ['property', name];
  // So is the value of a variable.
  if (!parameters && kind !== 'class') return [kind, name];
  return [kind, [...decorators.filter((each) => CALLING_DECORATOR.test(each)), tidied(signature)].join(' ')];
}

function literalLine(text: string): string {
  const holes = [...new Set(text.match(PLACEHOLDER))].map(code);
  return `Exact text${holes.length > 0 ? `, with a value for each ${holes.join(' and ')}` : ''}: ${code(text)}`;
}

function errorLines(errors: Interface['errors']): string[] {
  return errors.map(({ name, path }) => {
    const raisers = new Set(errors.flatMap((each) => (each.name === name && each.path === path && each.within) || []));
    return `${code(name)} is raised ${raisers.size > 0 ? `by ${[...raisers].map(code).join(', ')} ` : ''}in ${code(path)}`;
  });
}

function entryLine({ path, definition, isNew }: Entry): string {
  const { owner, serialName } = definition;
  const [kind, shown] = formOf(definition);
  const details = [owner && ` of ${code(owner)}`, serialName && `, serialised as ${code(serialName)}`];
  return `${isNew ? 'New' : 'Changed'} ${kind}${details.filter(Boolean).join('')} in ${code(path)}: ${code(shown)}`;
}

function provenLine({ as, text, path, within }: Proven): string {
  const place = `in ${within ? `${code(within)} of ` : ''}${code(path)}`;
  if (as === 'text') return `${literalLine(text)}, ${place}`;
  return `${as === 'name' ? 'New name' : 'The value of this line,'} ${place}: ${code(text)}`;
}

function renderInterface(sections: readonly Section[]): string {
  const lists = sections.flatMap(({ name, needs }) => {
    const items = [
      ...needs.definitions.map(entryLine),
      ...needs.exports.map((each) => `New export of ${code(each.path)}: ${code(each.name)}`),
      ...(needs.names.length > 0 ? [`New options, keys or attributes: ${needs.names.map(code).join(', ')}`] : []),
      ...needs.addresses.map(({ kind, identifier }) => `New ${kind}: ${code(identifier)}`),
      ...errorLines(needs.errors),
      ...needs.literals.map(literalLine),
      ...(needs.proven ?? []).map(provenLine),
    ];
    return items.length > 0 ? [`In ${code(name)}:`, [...new Set(items)].map((item) => `- ${item}`).join('\n')] : [];
  });
  return lists.length > 0 ? ['## Interface', 'The tests rely on these names and texts.', ...lists].join('\n\n') : '';
}

export function renderTask(title: string, description: string, sections: readonly Section[]): string {
  const names = new Intl.ListFormat('en-GB').format(sections.map(({ name }) => code(name)));
  const workspace =
    sections.length > 1
      ? `The workspace holds the repositories ${names}, which use each other's working copies. Make the change below, and keep what works today working.`
      : `The workspace holds the repository ${names}. Make the change below, and keep what works today working.`;
  return `${[`# ${title}`, workspace, description, renderInterface(sections)].filter(Boolean).join('\n\n')}\n`;
}
