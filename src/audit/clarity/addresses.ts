import { STATUS_CODES } from 'node:http';
import path from 'node:path';
import { mentions } from '../../common/text.ts';
import { quotedIn } from '../wording.ts';
import type { Given, Reliance, Source } from './source.ts';

/** Whether the text has `/segment` as part of an address, and not as a file's name. */
function hasSegment(text: string, segment: string): boolean {
  return new RegExp(`/${segment.replaceAll('.', '\\\\?\\.')}(?![\\w-]|\\.[a-z]{1,4}\\b)`).test(text);
}

function quotes(text: string, word: string): boolean {
  return ['"', "'", '`'].some((quote) => text.includes(`${quote}${word}${quote}`));
}

/** The parts of a tested route that the reference spells out. The rest of it is the test's own data. */
export function unstatedRoutes(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  const known = new Map<string, boolean>();
  const isStated = (segment: string): boolean => {
    const { task, base } = given;
    if (!known.has(segment))
      known.set(segment, hasSegment(task, segment) || hasSegment(base, segment) || quotes(base, segment));
    return known.get(segment) ?? false;
  };
  return tests.flatMap((test) =>
    (test.outline?.routes ?? []).flatMap(({ path: route, line }) =>
      route.split('/').flatMap((segment): Reliance[] => {
        if (!/^[a-z][\w.-]+$/i.test(segment)) return [];
        const routeIn = ({ outline }: Source): string | undefined =>
          outline?.routes.find((offered) => offered.path.split('/').includes(segment))?.path;
        const origin = reference.find(
          (source) => routeIn(source) ?? source.literals.some(({ text }) => text === segment),
        );
        if (!origin || isStated(segment)) return [];
        return [{ kind: 'route', identifier: routeIn(origin) ?? route, test, line, origin }];
      }),
    ),
  );
}

/** Those that go without saying. */
const OBVIOUS_STATUSES = ['200', '404', '500'];

export function unstatedStatuses(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  if (given.fragments) return [];
  return tests.flatMap((test) =>
    test.lines.flatMap((text, index) =>
      (text.match(/(?<![\w.])[2-5]\d\d(?![\w.])/g) ?? []).flatMap((status): Reliance[] => {
        const name = STATUS_CODES[status];
        if (!name || OBVIOUS_STATUSES.includes(status)) return [];
        // It is a number like any other unless the test's line or the reference's says what it is.
        const holdsIt = (line: string): boolean =>
          mentions(line, status) && (/status|code/i.test(text) || /status/i.test(line));
        const origin = reference.find(({ lines }) => lines.some(holdsIt));
        if (!origin || [status, name].some((way) => mentions(given.task, way)) || mentions(given.base, status))
          return [];
        return [{ kind: 'status', identifier: status, test, line: index + 1, origin }];
      }),
    ),
  );
}

/** `src/a/index.js`, `./src/a` and `src.a` all end in `src/a`. */
function modulePath(name: string): string {
  const bare = name.replace(/\.([cm]?[jt]sx?|py|rs)$/, '').replace(/\/(index|__init__|mod)$/, '');
  return bare.includes('/') ? bare : bare.replace(/\.|::/g, '/');
}

/** New files that a test imports by their path. Java's are named by their class, and Go's by their folder. */
export function unstatedModules(reference: readonly Source[], tests: readonly Source[], given: Given): Reliance[] {
  const created = reference.filter(({ isNew, file }) => isNew && /\.([cm]?[jt]sx?|py|go)$/.test(file));
  return created.flatMap((origin) => {
    const own = `${origin.repo}/${origin.file.endsWith('.go') ? path.posix.dirname(origin.file) : modulePath(origin.file)}`;
    const stem = path.posix.basename(own);
    const isNamed = (text: string): boolean =>
      new RegExp(
        `[/.]${stem.replace(/\W/g, '\\$&')}(?![\\w-])|\\b${stem.replace(/\W/g, '\\$&')}(\\.[a-z]{2,3}\\b|/)`,
      ).test(text);
    if (stem === '.' || stem === origin.repo) return [];
    if (isNamed(given.task) || quotedIn(given.task).some((quoted) => mentions(quoted, stem))) return [];
    return tests.flatMap((test) =>
      (test.outline?.imports ?? []).flatMap(({ module, line }): Reliance[] => {
        const imported = modulePath(module);
        const matches =
          module.startsWith('./') || module.startsWith('../')
            ? path.posix
                .join(test.repo, path.posix.dirname(test.file), imported)
                .replace(/\/(dist|build|lib)\//, '/src/') === own.replace(/\/lib\//, '/src/')
            : imported.endsWith(`/${stem}`) ||
              (imported === stem && origin.file.endsWith('.py') && !origin.file.includes('/'));
        if (!matches || given.base.includes(module)) return [];
        return [{ kind: 'module', identifier: origin.file, test, line, origin }];
      }),
    );
  });
}
