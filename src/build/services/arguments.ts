import { parse as parseYaml } from 'yaml';
import { escaped } from '../../common/text.ts';
import { parseOrEmpty, type Table, tableAt, textOf, textsOf } from '../../languages/shared/loose.ts';
import { commandsOf } from '../../languages/shared/shell-commands.ts';
import { assignmentsIn, type Evidence, linesOf, says, type Text } from './evidence.ts';
import { defaultPortOf, portsInLine } from './ports.ts';

// How a server is started: what its own files say that it takes, and what its client's scripts give it.

export interface Starting {
  /** Before the change. An option that the change brings would stop the unpatched server, and every test with it. */
  server: Evidence;
  client: Evidence;
  program: string;
  /** Matches the server's name. */
  name: RegExp;
}

const SECRET = /pass|auth|token/i;
/** Lockstep decides where the server runs, and it runs alone. */
const OF_THE_PLACE =
  /daemon|detach|pid|log|dir|file|socket|port|listen|addr|bind|host|replica|slave|master|cluster|sentinel|route|tls|ssl|module|conf|help|version/i;

/** The arguments and the variables that make the server listen on `port`, or undefined if no way is known. */
export function portSettings(
  { server }: Starting,
  port: number,
): { words: string[]; env: Record<string, string> } | undefined {
  const variable = linesOf(server.source)
    .flatMap(
      (line) => /(?:env|environ|getenv|env::var)(?:\.get|\.fetch)?\W{1,3}((?:[A-Z]+_)*PORT)\b/i.exec(line)?.[1] ?? [],
    )
    .filter((name) => name === name.toUpperCase())
    .sort((a, b) => a.length - b.length)[0];
  const env = variable ? { [variable]: String(port) } : {};
  if (port === defaultPortOf(server)) return { words: [], env };
  const texts = [...server.source, ...server.readme];
  const forms: [RegExp, string[]][] = [
    [/--port\b(?!-)|\b(flags?|fs)\.\w*Int\w*\((&[\w.]+, )?"port"/, ['--port', String(port)]],
    [/\s-p[ ,]+<?(port|num)/i, ['-p', String(port)]],
    [/--addr\b(?!-)|\b(flags?|fs)\.String\w*\((&[\w.]+, )?"addr"/, ['--addr', `127.0.0.1:${port}`]],
    [/--listen\b(?!-)|\b(flags?|fs)\.String\w*\((&[\w.]+, )?"listen"/, ['--listen', `127.0.0.1:${port}`]],
  ];
  const words = forms.find(([pattern]) => says(texts, pattern))?.[1];
  if (words || variable) return { words: words ?? [], env };
  const documented = documentedVariable(server, port);
  return documented ? { words: [], env: { [documented]: String(port) } } : undefined;
}

/** The source may read a variable through a constant. Its README or Dockerfile then shows that it holds this port. */
function documentedVariable({ source, readme, operations }: Evidence, port: number): string | undefined {
  return assignmentsIn([...readme, ...operations]).find(
    ({ name, value }) => name.endsWith('PORT') && value === String(port) && says(source, new RegExp(`["']${name}["']`)),
  )?.name;
}

/** The options with which the client's scripts start the server on this port, as far as they matter to its tests. */
export function optionsFor(starting: Starting, port: number): string[] {
  const { server, client } = starting;
  const isDefault = port === defaultPortOf(server);
  const isForPort = (ports: number[]): boolean => ports[0] === port || (ports.length === 0 && isDefault);
  const start = client.operations.flatMap((text) => startsIn(text, starting)).find(({ ports }) => isForPort(ports));
  const given = [...optionsOf(start?.words ?? []), ...secretsIn(client.operations, port)];
  const isKnown = (option: string): boolean => says(server.source, new RegExp(`["'-]${escaped(bare(option))}["'=\\s]`));
  const isUsed = (value: string): boolean =>
    says([...client.tests, ...client.testData], new RegExp(`["':=]${escaped(value)}["'@\\n]`));
  const options = new Map<string, string[]>();
  for (const [option = '', ...values] of given) {
    if (bare(option).length < 2 || OF_THE_PLACE.test(option) || values.some((value) => /[$/]/.test(value))) continue;
    if (SECRET.test(option) && !values.every(isUsed)) continue;
    if (!options.has(option) && isKnown(option)) options.set(option, values);
  }
  return [...options].flat(2);
}

function bare(option: string): string {
  return option.replace(/^-+/, '');
}

/** Each option with its values. */
function optionsOf(words: readonly string[]): string[][] {
  const options: string[][] = [];
  for (const word of words) {
    if (/^--?[a-z]/i.test(word)) options.push(word.split(/=(.*)/s, 2));
    else options.at(-1)?.push(word);
  }
  return options;
}

interface Start {
  words: string[];
  ports: number[];
}

/** Commands that run the program or its image, and the services of Compose files and CI files that do. */
function startsIn({ file, text }: Text, { program, name }: Starting): Start[] {
  if (!name.test(text)) return [];
  // CI files have tags of their own, of which the parser would warn.
  const quietly = (yaml: string): unknown => parseYaml(yaml, { logLevel: 'error' });
  const containers = /\.ya?ml$/.test(file) ? tablesIn(parseOrEmpty(quietly, text)) : [];
  const services = containers
    .filter(({ image, command }) => command && name.test(textOf(image) ?? ''))
    .map(({ command, ports }) => ({
      words: typeof command === 'string' ? (commandsOf(`command ${command}`)[0]?.words ?? []) : textsOf(command),
      ports: textsOf(ports).flatMap((each) => portsInLine(`port ${each}`)),
    }));
  const lines = linesOf([{ file, text: text.replace(/\\\n/g, ' ') }]).filter((line) => name.test(line));
  const commands = lines
    .flatMap((line) => commandsOf(line.replace(/^\s*(- )?(run:|@)?/, '')))
    .flatMap(({ words }) => {
      const isImage = (word: string): boolean => /^[a-z][\w./-]*(:.+)?$/.test(word) && name.test(word);
      const isProgram = words[0]?.replace(/.*\//, '') === program;
      const at = isProgram ? 0 : words[0] === 'docker' && words[1] === 'run' ? words.findLastIndex(isImage) : -1;
      return at < 0 ? [] : { words: words.slice(at + 1), ports: portsInLine(`port ${words.join(' ')}`) };
    });
  return [...services, ...commands];
}

function tablesIn(value: unknown, depth = 0): Table[] {
  if (typeof value !== 'object' || value === null || depth > 6) return [];
  return [tableAt(value), ...Object.values(value).flatMap((inner) => tablesIn(inner, depth + 1))];
}

/** The passwords in a paragraph of settings for this port, as options. */
function secretsIn(texts: readonly Text[], port: number): string[][] {
  const paragraphs = texts.flatMap(({ text }) => text.split(/\n\s*\n/));
  const own = paragraphs.find((paragraph) => new RegExp(`^\\s*port[\\s:=]+${port}\\s*$`, 'm').test(paragraph)) ?? '';
  return [...own.matchAll(/^[ \t]*([a-z][\w-]*)[ \t:=]+"?([^\s"]+)"?[ \t]*$/gm)].flatMap(([, key = '', value = '']) =>
    SECRET.test(key) ? [[`--${key}`, value]] : [],
  );
}

/** Its source checks who runs it, and says that root may not. */
export function refusesRoot({ source }: Evidence): boolean {
  const complaint =
    /\b(can't|cannot|not|never|refus\w+)\b[^"\n]{0,30}\bas (the )?\W?root|root\b[^\n]{0,50}not (permitted|allowed)/i;
  return source.some(({ text }) => /gete?uid/i.test(text) && complaint.test(text));
}

/** What the client's scripts give the server's build, where they compile one. */
export function buildOptionsFor({ server, client, name }: Omit<Starting, 'program'>, buildText: string): string[] {
  const scripts = client.operations.filter(({ text }) => name.test(text));
  const words = linesOf(scripts)
    .filter((line) => /\/configure\b|\bc?make\b/.test(line))
    .flatMap((line) => line.match(/(?<=\s)(--(enable|with)-[\w-]+|(-D)?[A-Z][A-Z_]+=(yes|ON|1))(?!\S)/g) ?? []);
  const known = `${buildText}\n${linesOf(server.operations).join('\n')}`;
  return [...new Set(words)].filter((word) => known.includes(word.replace(/^-D|=.*/g, '')));
}
