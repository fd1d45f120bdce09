import { groupBy } from '../../common/collections.ts';
import { escaped, mentions } from '../../common/text.ts';
import { assignmentsIn, type Evidence, linesOf, says } from './evidence.ts';

// The variables without which a client's tests skip, or do not find their server.

const READ =
  /(?:environ(?:\.get)?|[gG]etenv|LookupEnv|ENV(?:\.fetch|\.key\?)?|\benv(?:\.get|::var)?)[.([]["']?([A-Z][A-Z\d_]+)\b["']?(.*)/g;
/** What follows the name where the test has a value of its own to fall back on. */
const HAS_DEFAULT = /^\s*(,\s*(?!None|nil|null|["']{2})\S|[\])]?\s*(\|\||\?\?|\?:|or\b)\s*["'\d`])/;
const COMPARED = /^[\])]?\s*([!=])==?\s*["']([\w.-]+)["']/;
const OF_ANOTHER_KIND = /CLUSTER|SENTINEL|TLS|SSL|REPLICA|SLAVE|UNIX|SOCK|PROXY|STACK|MOD|CONF|DATA|LOG|CERT/;
const TURNS_OFF = /SKIP|^NO_|_NO_|DISABLE|^CI$|DEBUG|TRAVIS|GITHUB/;
/** A server that is built from a commit is later than any release that tests ask for. */
const UNRELEASED = '99.0.0';

export interface Variables {
  /** For the path of the server's program. */
  program: string[];
  /** For where the server listens. */
  address: string[];
  /** Those whose value is known already. */
  fixed: Record<string, string>;
}

/** `stem` is the server's name. */
export function variablesOf(client: Evidence, stem: string): Variables {
  const word = stem.toUpperCase().replace(/\W/g, '_').replace(/D$/, '');
  const reads = client.tests.flatMap(({ text }) =>
    [...text.matchAll(READ)].map(({ 1: name = '', 2: rest = '', index }) => ({
      name,
      hasDefault: HAS_DEFAULT.test(rest),
      wanted: wantedBy(text.slice(text.lastIndexOf('\n', index) + 1, index), rest),
      isGate: /skip/i.test(text.slice(Math.max(0, index - 80), index + 200)),
    })),
  );
  // What the client itself reads, tests set for themselves, and a value of ours would change its defaults.
  const isForTests = (name: string): boolean => !client.source.some(({ text }) => mentions(text, name));
  const unset = reads.filter(({ name, hasDefault }) => !hasDefault && !OF_ANOTHER_KIND.test(name) && isForTests(name));
  const ofServer = (ending: RegExp): string[] => [
    ...new Set(unset.map(({ name }) => name).filter((name) => name.includes(word) && ending.test(name))),
  ];
  const gates = unset
    .filter(({ name, isGate }) => isGate && !TURNS_OFF.test(name))
    .flatMap(({ name }) => {
      const setting = new RegExp(`\\b${name}\\s*[:=]\\s*["']?(1|true|yes|on)\\b`, 'i');
      const value = linesOf([...client.operations, ...client.readme]).flatMap(
        (line) => setting.exec(line)?.[1] ?? [],
      )[0];
      return value === undefined ? [] : [[name, value]];
    });
  const demanded = unset.flatMap(({ name, isGate, wanted }) =>
    isGate && wanted && name.includes(word) ? [[name, wanted]] : [],
  );
  const versions = ofServer(/_VERSION$/).map((name) => [name, UNRELEASED]);
  // A longer name is that of a related program.
  const pointers = ofServer(/_(BIN|BINARY|EXE|EXECUTABLE|PATH|CMD|COMMAND)$/).sort((a, b) => a.length - b.length);
  return {
    program: pointers.slice(0, 1),
    address: ofServer(/_(HOST|HOSTNAME|PORT|ADDR|ADDRESS|SERVERS?|ENDPOINT|URL|URI|DSN)$/),
    fixed: Object.fromEntries([...gates, ...versions, ...demanded]),
  };
}

/** The value without which a condition skips, from what stands before and after the variable on its line. */
function wantedBy(before: string, after: string): string | undefined {
  const [, operator, value] = COMPARED.exec(after) ?? [];
  const isNegated = /(\bunless|\bnot|!\(|skipUnless)[ (]*(\w+\.)?$/.test(before);
  return (operator === '=') === isNegated ? value : undefined;
}

export function addressFor(variable: string, port: number, client: Evidence, stem: string): string {
  if (variable.endsWith('PORT')) return String(port);
  if (/HOST(NAME)?$/.test(variable)) return '127.0.0.1';
  if (!/(URL|URI|DSN)$/.test(variable)) return `127.0.0.1:${port}`;
  const hasOwnScheme = says(
    [...client.source, ...client.tests, ...client.readme],
    new RegExp(`\\b${escaped(stem)}://`),
  );
  return `${hasOwnScheme ? stem : 'http'}://127.0.0.1:${port}`;
}

/** Where a script tells the tests that the server is, and the variables that say the same of loopback. */
export interface Told {
  port: number;
  env: Record<string, string>;
}

/**
 * A CI file that runs the server in a container gives the tests its address by the container's name, under variables
 * that need not be named after the server.
 */
export function toldByScripts({ operations, tests }: Evidence, stem: string): Told[] {
  const host = new RegExp(`(?<=^|://)${escaped(stem)}(?=:(\\d+)(/|$))`, 'i');
  const portIn = (value: string): string | undefined => host.exec(value)?.[1];
  return operations.flatMap((file) => {
    const settings = assignmentsIn([file]);
    const addresses = settings.filter(({ value }) => portIn(value));
    return [...groupBy(addresses, ({ value }) => portIn(value))].flatMap(([port, own]) => {
      const isRead = ({ name }: { name: string }): boolean => tests.some(({ text }) => mentions(text, name));
      if (!own.some(isRead)) return [];
      const ports = settings.filter(({ name, value }) => name.endsWith('_PORT') && value === port);
      const local = [...own, ...ports]
        .filter(isRead)
        .map(({ name, value }) => [name, value.replace(host, '127.0.0.1')]);
      return { port: Number(port), env: Object.fromEntries(local) };
    });
  });
}
