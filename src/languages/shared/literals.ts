import type { Field, Outline, Route } from './facts.ts';

const METHOD = /^(get|post|put|patch|delete|head|options)(Mapping)?$/i;
const ROUTE = /^(?:([A-Z]{3,7}) +)?(?:https?:\/\/[^/\s]*|\{\}|%[sv])?(\/[\w\-./:{}<>%*$~]*)(?:[?#].*)?$/;
const FILE_PATH = /^\/(usr|bin|etc|dev|proc|tmp|var)(\/|$)|^\/[/*.]/;

/** `^\/users\/(\d+)$` is `/users/{}`. */
function fromPattern(text: string): string {
  if (!/^\^|\$$|\\\/|\/\(/.test(text)) return text;
  return text
    .replace(/\([^()]*\)|\[[^\]]*\][+*]|\\[dw][+*]/g, '{}')
    .replaceAll('\\/', '/')
    .replace(/^\^|(\/\?)?\$$/g, '');
}

/** The path that a string or a regular expression names, if it reads like an HTTP route. */
export function routeOf(text: string): Omit<Route, 'line'> | undefined {
  const [, method, path] = ROUTE.exec(fromPattern(text.slice(0, 500))) ?? [];
  if (!path || !/[a-z]/i.test(path) || FILE_PATH.test(path)) return undefined;
  const segments = path.split('/').map((segment) => (/^[:<*$]|[{%]/.test(segment) ? '{}' : segment));
  return { path: segments.join('/').replace(/\/$/, ''), method };
}

/** The method comes from the string, or from a call such as `app.get` on its line. */
export function routesIn({ strings, uses, imports }: Outline): Route[] {
  const methods = new Map(uses.flatMap(({ name, line }) => (METHOD.test(name) ? [[line, name]] : [])));
  const modules = new Set(imports.map(({ module }) => module));
  return strings.flatMap(({ text, line }) => {
    const route = modules.has(text) ? undefined : routeOf(text);
    const method = route?.method ?? methods.get(line)?.replace('Mapping', '').toUpperCase();
    return route ? [{ path: route.path, method, line }] : [];
  });
}

const READERS = /^(get|pop|has|path|containsKey|contains_key|opt|getenv|Getenv|LookupEnv|Get|getOrDefault)([A-Z]\w*)?$/;
const WRITERS = /^(put|set|setdefault|insert|append|Set|Add|addProperty|setHeader|send_header)$/;

/** Keys in calls such as `body.get("id")`, and in JSON that is written out by hand. */
export function keysIn({ uses, strings }: Outline): Field[] {
  const called = uses.flatMap(({ name, call, line }): Field[] => {
    const key = /^(["'])([\w.-]+)\1$/.exec(call?.arguments[0] ?? '')?.[2];
    if (!key) return [];
    if (WRITERS.test(name) && call?.arguments.length === 2) return [{ name: key, access: 'write', line }];
    return READERS.test(name) ? [{ name: key, access: 'read', line }] : [];
  });
  const spelled = strings.flatMap(({ text, line }) =>
    [...text.matchAll(/"([\w-]+)\\?"\s*:/g)].map(([, name = '']): Field => ({ name, access: 'write', line })),
  );
  return [...called, ...spelled];
}
