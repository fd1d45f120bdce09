import { type Compiler, type Diagnostics, MISUSE, type Runtime } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

const tsc: Compiler = {
  runs: 'in-build',
  kinds: [
    ['export', /'"?(?<module>[^'"]+)"?' has no exported member (?:named )?'(?<subject>[^']+)'/],
    ['module', /Cannot find module '(?<subject>[^']+)'/],
    ['syntax', /syntax error|\bTS1\d{3}\b/],
    ['member', /Property '(?<subject>\w+)/],
    ['undefined', /Cannot find name '(?<subject>[^']+)'/],
    MISUSE,
  ],
};

const node: Runtime = {
  kinds: [
    ['export', /(?:module '(?<module>[^']+)' )?does not provide an export named '(?<subject>[^']+)'/],
    ['export', /Named export '(?<subject>[^']+)'(?:.*? module '(?<module>[^']+)')?/],
    ['module', /(?:Cannot find module|Cannot find package|Package subpath) '(?<subject>[^']+)'/],
    ['shape', /is not valid JSON|in JSON at position|end of JSON input/],
    ['syntax', /^SyntaxError\b/],
    ['syntax', /^(?:Identifier '.*' has already been declared|missing \) after argument|Invalid or unexpected token)/],
    ['member', /(?<quoted>(?:[\w$#]+\.)*(?<subject>[\w$#]+))\)? is not a (?:function|constructor)\b(?! or its return)/],
    ['undefined', /(?:^|[\s'"])(?<subject>[\w$]+) is not defined/],
    ['undefined', /Cannot access '(?<subject>[^']+)'/],
    ['shape', /(?<quoted>[\w$.]*)(?<!undefined|null) is not (?:async )?iterable/],
  ],
  wrapper: /^error: 'test failed'/,
  mistyped: /^TypeError/,
  early: /already been declared|await is only valid|Duplicate export|is not defined in module|outside a module/,
  importer: /imported from (\S+)/,
  isLoading(printed, source) {
    if (printed.includes('Object.<anonymous> (')) return true;
    // An ES module's top level has no name in a stack, and neither has a callback.
    return (
      /^\s*(at )?(async )?file:\S+:\d+:\d+\s*\{?$/.test(printed) && source !== undefined && !/^\s{3}|=>/.test(source)
    );
  },
  stack({ text, start, end }, frames) {
    // The line that threw stands above the message.
    const above = frames.findLast(
      ({ offset }) => offset < start && /^\S+:\d+\n.*\n\s*\^*\s*$/.test(text.slice(offset, start)),
    );
    const below = frames.filter(({ offset }) => offset > start && offset < end);
    return above && !(below[0]?.file === above.file && below[0].line === above.line)
      ? [{ ...above, loading: text.startsWith('SyntaxError', start) }, ...below]
      : below;
  },
  diedServing: (log) =>
    /^\s+at (async )?(Server|IncomingMessage)\.(<anonymous>|emit)/m.test(log) && !/\blisten E[A-Z]+/.test(log),
};

export const diagnostics: Diagnostics = {
  // It checks plain scripts too, where it is asked to.
  compiler: { ...tsc, runs: 'seldom' },
  runtime: node,
  builtIns,
  holder: /does not exist on type '(?:typeof )?(\w+)(?:<.*>)?'/,
  suggestion: /Did you mean '(\w+)'/,
  faultIn(file, text) {
    try {
      if (`/${file}`.endsWith('/package.json')) JSON.parse(text.replace(/^\uFEFF/, ''));
      return undefined;
    } catch {
      return 'not valid JSON';
    }
  },
};

export const typescriptDiagnostics: Diagnostics = { ...diagnostics, compiler: tsc };
