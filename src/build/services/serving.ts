import { hasRole } from '../../analysis/file-roles.ts';
import { commandLine } from '../../common/shell-words.ts';
import { escaped } from '../../common/text.ts';
import { languageFor, languageNamed, mainLanguage } from '../../languages/index.ts';
import type { Ecosystem, Program, RepoChange } from '../../languages/shared/ecosystem.ts';
import { type Recipe, type Recipes, recipeFor } from '../recipes.ts';
import { needOf, packagesOf } from '../siblings.ts';
import { buildOptionsFor, optionsFor, portSettings, refusesRoot, type Starting } from './arguments.ts';
import { evidenceIn, says, type Text } from './evidence.ts';
import { launchersOf, type Places, placesOf } from './launchers.ts';
import { defaultPortOf, expectedPorts, portsIn, rareSharedPort } from './ports.ts';
import { addressFor, toldByScripts, variablesOf } from './variables.ts';

/** A server that is up before the suites start. */
export interface Listener {
  port: number;
  /** Shell, with the server's programs on $PATH. */
  run: string;
  env: Record<string, string>;
  /** It starts in the server's checkout, and otherwise in an empty folder. */
  inCheckout: boolean;
}

/** How one repository's tests come to talk to a program of another. */
export interface Serving {
  server: RepoChange;
  client: RepoChange;
  programs: Program[];
  /** They refuse to run as root. */
  unprivileged: boolean;
  buildOptions: string[];
  /** Where tests start a program themselves. */
  started: { program: string; places: Places }[];
  listeners: Listener[];
  env: Record<string, string>;
  /** Variables that are to hold the path of a program, with its name. */
  pointers: Record<string, string>;
  notes: string[];
}

const LISTENS =
  /\b(listen|Listen\w*|Listener::bind|create_?[sS]erver|start_server|serve(_forever)?|\w*(TCP|HTTP)Server)\s*\(/;

/** `ecosystemsOf` gives those that build a repository. */
export function servingsOf(
  repos: readonly RepoChange[],
  recipes: Recipes,
  ecosystemsOf: (repo: RepoChange) => readonly Ecosystem[],
): Serving[] {
  const found = repos.flatMap((server) => {
    const { serves } = recipeFor(recipes, server.repo);
    const programs = serves?.programs
      ? Object.entries(serves.programs).map(([name, command]) => ({ name, command }))
      : ecosystemsOf(server).flatMap((ecosystem) => ecosystem.programs?.(server) ?? []);
    return repos.flatMap((client) => {
      const services = recipeFor(recipes, client.repo).services?.filter((each) => isSame(each.server, server.repo));
      if (client === server && !services?.length) return [];
      return servingOf({ server, client, programs, serves, services }) ?? [];
    });
  });
  // A client has its server's port in its source, and may have a tool of its own that looks like a program to serve.
  const rankOf = ({ server, programs }: Serving): number =>
    recipeFor(recipes, server.repo).serves
      ? Number.POSITIVE_INFINITY
      : Math.max(...programs.map(rankFor(stemOf(server))));
  const isBackwards = (one: Serving): boolean =>
    found.some((other) => other.server === one.client && other.client === one.server && rankOf(other) > rankOf(one));
  return found.filter((serving) => !isBackwards(serving));
}

/** The repository's name, less what only says that it is a server. */
function stemOf({ repo }: RepoChange): string {
  const name = repo.slice(repo.indexOf('/') + 1).toLowerCase();
  return name.replace(/[-_.](server|daemon|service)$/, '');
}

function isSame(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

interface Pair {
  server: RepoChange;
  client: RepoChange;
  programs: Program[];
  serves: Recipe['serves'];
  /** Undefined where they are to be inferred. */
  services: Recipe['services'];
}

function servingOf(pair: Pair): Serving | undefined {
  const { server, client, programs, serves, services } = pair;
  const isStated = Object.keys(serves?.programs ?? {}).length > 0 || Boolean(services?.length);
  if (!isStated && (programs.length === 0 || isLibraryOf(client, server))) return undefined;
  const stem = stemOf(server);
  const name = new RegExp(
    `(?<![a-z\\d])(${[stem, ...programs.map((each) => each.name)].map(escaped).join('|')})(?![a-z\\d])`,
    'i',
  );
  const known = { server: evidenceIn(server.base), client: evidenceIn(client.head), name };
  if (!isStated && !says(evidenceIn(server.head).source, LISTENS)) return undefined;

  const variables = variablesOf(known.client, stem);
  const main = mainProgram(programs, stem);
  const started = programs.flatMap(({ name: program }) => {
    const launchers = launchersOf(client, program, program === main?.name ? variables.program : []);
    return launchers.length > 0 ? { program, launchers } : [];
  });
  const launchers = started.flatMap((each) => each.launchers);
  const told = toldByScripts(known.client, stem);
  const fallback = told[0]?.port ?? (variables.address.length > 0 ? defaultPortOf(known.server) : undefined);
  const ports = launchers.length > 0 ? portsBesideOwn(known, launchers) : portsOf(pair, known, fallback);
  const inferred =
    main && !services ? ports.map((port) => listenerOn({ ...known, program: main.name }, main, port)) : [];
  const listeners = [
    ...inferred.filter((listener) => listener !== undefined),
    ...(services ?? []).map(({ port, run, env }) => ({ port, run, env, inCheckout: true })),
  ];
  if (!isStated && started.length === 0 && inferred.length === 0) return undefined;

  const port = listeners[0]?.port;
  const addresses = port ? variables.address.map((each) => [each, addressFor(each, port, known.client, stem)]) : [];
  // Most builds pass over an option that only the change brings. Setup drops one that the base refuses.
  const builds = server.head.files.filter((file) => hasRole(file, 'manifest', 'build-script'));
  const unknown = ports.filter((_, index) => index < inferred.length && !inferred[index]);
  return {
    server,
    client,
    programs: programs.filter(
      (each) => isStated || each === main || started.some(({ program }) => program === each.name),
    ),
    unprivileged: serves?.unprivileged ?? refusesRoot(known.server),
    buildOptions: serves?.buildOptions ?? buildOptionsFor(known, builds.map(server.head.text).join('\n')),
    started: started.map(({ program, launchers }) => ({
      program,
      places: placesOf(client, server, program, launchers),
    })),
    listeners,
    env: { ...told.find((each) => each.port === port)?.env, ...variables.fixed, ...Object.fromEntries(addresses) },
    pointers: Object.fromEntries(main ? variables.program.map((variable) => [variable, main.name]) : []),
    notes: [
      ...started.map(
        ({ program }) => `${client.name}: its tests start ${program}, and get the one that ${server.name} builds`,
      ),
      ...listeners.map(
        ({ port, run }) => `${client.name}: its tests get ${server.name} on port ${port}, as \`${run}\``,
      ),
      ...unknown.map(
        (port) =>
          `${client.name}: its tests expect ${server.name} on port ${port}, and no way is known to ask for that`,
      ),
    ],
  };
}

/** Tests that load the server's code start it inside their own process, on the ports that it would take. */
function isLibraryOf(client: RepoChange, server: RepoChange): boolean {
  if (needOf(client, server)) return true;
  const { head } = client;
  return packagesOf(server).some(({ name, ecosystem }) =>
    evidenceIn(head).tests.some(
      ({ file, text }) =>
        name !== '' &&
        text.includes(name) &&
        languageFor(file)?.ecosystem?.name === ecosystem &&
        head.importsIn(file, text).some(({ module }) => `${module}/`.startsWith(`${name}/`)),
    ),
  );
}

/** How much a program's name says that it is the server. */
function rankFor(stem: string): (program: Program) => number {
  return ({ name }) => 2 * Number(/server|daemon/.test(name) || name === `${stem}d`) + Number(name.startsWith(stem));
}

function mainProgram(programs: readonly Program[], stem: string): Program | undefined {
  const rank = rankFor(stem);
  return programs.toSorted((a, b) => rank(b) - rank(a))[0];
}

type Known = Omit<Starting, 'program'>;

/** `fallback` is for tests that name no port, and read the address from a variable. */
function portsOf({ server, client }: Pair, known: Known, fallback: number | undefined): number[] {
  // A library has every reason to name a framework that is built on it, and to use that one's port in its examples.
  const ports = needOf(server, client) === 'runtime' ? rareSharedPort(known) : expectedPorts(known);
  return ports.length === 0 && fallback ? [fallback] : ports;
}

/** Tests that start servers may want one more that is up already: their CI then has it, on a port that they leave alone. */
function portsBesideOwn(known: Known, launchers: readonly Text[]): number[] {
  const usual = defaultPortOf(known.server);
  const hasService = ({ text }: Text): boolean =>
    text
      .split(/^\s*services:/m)
      .slice(1)
      .some((rest) => known.name.test(rest.slice(0, 200)));
  const isWanted = (port: number): boolean =>
    !portsIn(launchers).includes(port) && portsIn(known.client.tests).includes(port);
  return usual && isWanted(usual) && known.client.operations.some(hasService) ? [usual] : [];
}

function listenerOn(starting: Starting, { name, inCheckout = false }: Program, port: number): Listener | undefined {
  const settings = portSettings(starting, port);
  if (!settings) return undefined;
  const run = commandLine([name, ...settings.words, ...optionsFor(starting, port)]);
  return { port, run, env: settings.env, inCheckout };
}

/** As `needOf`, where a client needs its server, whatever the server's own tools need. */
export function needWith(reaches: Record<string, string[]> = {}): typeof needOf {
  const isClient = (a: RepoChange, b: RepoChange): boolean => reaches[a.name]?.includes(b.name) ?? false;
  return (a, b) => (isClient(a, b) ? 'runtime' : isClient(b, a) ? undefined : needOf(a, b));
}

/** The siblings whose processes a repository's suites reach. */
export function reachedBy(client: RepoChange, repos: readonly RepoChange[], servings: readonly Serving[]): string[] {
  const isServer = (other: RepoChange): boolean =>
    servings.some(
      (each) =>
        each.client.name === client.name &&
        each.server.name === other.name &&
        (each.listeners.length + each.started.length > 0 || !needOf(client, other)),
    );
  const reached = repos.filter(
    (other) => other.name !== client.name && (isServer(other) || isInHarness(client, other)),
  );
  return reached.map(({ name }) => name);
}

/** Tests install a sibling of another language, as a package of their own, and run a server that is made with it. */
function isInHarness(client: RepoChange, server: RepoChange): boolean {
  const amongTests = packagesOf(client).filter(({ dir }) => hasRole(`${dir}/`, 'test'));
  if (amongTests.length === 0) return false;
  const sources = client.head.files.filter((file) => hasRole(file, 'source'));
  const own = languageNamed(mainLanguage(sources))?.ecosystem?.name;
  const harnesses = amongTests.filter(({ ecosystem }) => ecosystem !== own);
  return (
    harnesses.some(({ ecosystem }) => needOf(client, server, ecosystem)) && says(evidenceIn(client.head).tests, LISTENS)
  );
}
