import type { Diagnostics, Runtime } from '../shared/diagnostics.ts';
import { builtIns } from './built-ins.ts';

const TRACEBACK = 'Traceback (most recent';

const runtime: Runtime = {
  kinds: [
    ['export', /cannot import name '(?<subject>[^']+)'(?: from [a-z ]*'(?<module>[^']+)')?/],
    ['module', /No module named '(?<subject>[^']+)'/],
    ['syntax', /^(?:Syntax|Indentation|Tab)Error\b/],
    ['member', /(?<!'NoneType' object )has no attribute '(?<subject>\w+)'/],
    ['undefined', /'(?<subject>\w+)' is not defined/],
    ['undefined', /local variable '(?<subject>[^']+)'/],
    ['key', /KeyError: '(?<subject>[^']+)'/],
    ['signature', /(?<callee>\w+)\(\) got (?:an unexpected keyword argument '(?<subject>\w+)'|multiple values for)/],
    ['signature', /(?<callee>\w+)\(\) .*(?:required (?:positional|keyword-only) argument|positional arguments? but)/],
    ['shape', /(?<!'NoneType' object )is not (?:iterable|subscriptable|callable)/],
    ['shape', /indices must be integers|values to unpack|cannot unpack non-iterable (?!None)/],
  ],
  wrapper: /Failed to import test module/,
  mistyped: /^(Type|Attribute)Error/,
  frame: /File "([^"\n]+)", line (\d+)/,
  isLoading: (printed) => /in <module>|, line \d+$/.test(printed),
  stack({ text, start }, frames) {
    const traceback = text.lastIndexOf(TRACEBACK, start);
    // pytest puts the message before and in the midst of its frames.
    return frames.filter(({ offset }) => traceback < 0 || (offset > traceback && offset < start)).reverse();
  },
  gist(message) {
    const raised = message.includes(TRACEBACK)
      ? message.match(/^\s*[\w.]*(?:Error|Exception)\b.*|^(?:[\w<>]+\.)*[A-Z]\w*: .*/gm)
      : null;
    return /^E {3,}(.+)/m.exec(message)?.[1] ?? raised?.at(-1);
  },
};

export const diagnostics: Diagnostics = {
  runtime,
  builtIns,
  holder: /'(\w+)'(?: object)? has no attribute/,
  suggestion: /Did you mean: '(\w+)'/,
};
