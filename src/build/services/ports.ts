import { groupBy } from '../../common/collections.ts';
import { type Evidence, linesOf, type Text } from './evidence.ts';

const OF_AN_ADDRESS =
  /(?<!im|sup|re|ex|trans)port|localhost|127\.0\.0\.1|0\.0\.0\.0|addr|listen|:\/\/|["']:\d|\d:\d|\d\/tcp/i;
const NUMBER = /(?<![\w.#-])[1-9]\d{3,4}(?!\w|\.\d)/g;
/** Years, sizes and limits. */
const NOT_A_PORT = /^(19\d\d|20[0-4]\d|1024|4096|8192|16384|32768|65535|\d0000|1000)$/;
/** Unrelated projects share these. */
const COMMON = new Set([3000, 4000, 5000, 8000, 8080, 8081, 8443, 8888, 9000]);
const OPENS_A_PORT = /\b(listen|bind)\w*\s*\(|TCPServer|ServerSocket/i;

export function portsInLine(line: string): number[] {
  if (!OF_AN_ADDRESS.test(line)) return [];
  const numbers = (line.match(NUMBER) ?? []).filter((number) => !NOT_A_PORT.test(number)).map(Number);
  return numbers.filter((port) => port > 1023 && port < 65536);
}

/** In the order in which they stand, as often as they do. */
export function portsIn(texts: readonly Text[]): number[] {
  return linesOf(texts).flatMap(portsInLine);
}

function commonestFirst(ports: readonly number[]): number[] {
  const groups = [...groupBy(ports, (port) => port)];
  return groups.sort(([, a], [, b]) => b.length - a.length).map(([port]) => port);
}

/** The port that a server takes when it is told none. */
export function defaultPortOf({ source, operations, readme }: Evidence): number | undefined {
  const own = new Set(portsIn(source));
  return commonestFirst(portsIn([...source, ...operations, ...readme])).find((port) => own.has(port));
}

export interface PortQuestion {
  server: Evidence;
  client: Evidence;
  /** Matches the server's name. */
  name: RegExp;
}

/** The server's usual port, where the client names it too and few others take it. */
export function rareSharedPort({ server, client }: PortQuestion): number[] {
  const usual = defaultPortOf(server);
  if (!usual || COMMON.has(usual) || portsOpenedBy(client).has(usual)) return [];
  return portsIn([...client.tests, ...client.source]).includes(usual) ? [usual] : [];
}

/** Those on which the tests listen themselves. */
function portsOpenedBy({ tests }: Evidence): Set<number> {
  const lines = linesOf(tests).filter((line) => OPENS_A_PORT.test(line));
  return new Set(lines.flatMap(portsInLine));
}

/**
 * The ports on which the client's tests expect the server: the one that both know, and the first of those on which the
 * client's own scripts start it. Replicas and clusters come after that one, and are left out.
 */
export function expectedPorts({ server, client, name }: PortQuestion): number[] {
  const scripts = client.operations.filter(({ text }) => name.test(text));
  const isNamed = scripts.length > 0 || [...client.tests, ...client.readme].some(({ text }) => name.test(text));
  const opened = portsOpenedBy(client);
  const isFree = (port: number): boolean => !opened.has(port);
  const inTests = portsIn([...client.tests, ...client.testData]).filter(isFree);
  const ofServer = new Set(portsIn(server.source));
  const ofBoth = commonestFirst([...inTests, ...portsIn(client.source).filter(isFree)]).filter(
    (port) => ofServer.has(port) && (isNamed || !COMMON.has(port)),
  );
  const usual = defaultPortOf(server);
  const shared = ofBoth.find((port) => port === usual) ?? ofBoth[0];
  const started = portsIn(scripts).find((port) => inTests.includes(port));
  const found = [...new Set([started, shared])].filter((port) => port !== undefined);
  if (found.length > 0 || !isNamed) return found;
  const local = linesOf(client.tests).filter((line) => /localhost|127\.0\.0\.1/.test(line));
  return commonestFirst(local.flatMap(portsInLine).filter(isFree)).slice(0, 1);
}
