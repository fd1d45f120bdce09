import { STATUS_CODES } from 'node:http';
import path from 'node:path/posix';
import { escaped, mentions } from '../../common/text.ts';
import type { Source } from '../source.ts';
import { quotedIn } from '../wording.ts';
import type { Finder, Reliance } from './reliance.ts';

/** Whether the text has `/segment` as part of an address, and not as a file's name. */
function hasSegment(text: string, segment: string): boolean {
  return new RegExp(`/${segment.replaceAll('.', '\\\\?\\.')}(?![\\w-]|\\.[a-z]{1,4}\\b)`).test(text);
}

/** The parts of a tested route that the reference spells out. The rest of it is the test's own data. */
export const sharedRoutes: Finder = (reference, tests) => {
  const seen = new Set<string>();
  return tests.flatMap((test) =>
    (test.outline?.routes ?? []).flatMap(({ path: route, line }) =>
      route.split('/').flatMap((segment): Reliance | [] => {
        if (!/^[a-z][\w.-]+$/i.test(segment) || seen.size === seen.add(segment).size) return [];
        const routeIn = ({ outline }: Source): string | undefined =>
          outline?.routes.find((offered) => offered.path.split('/').includes(segment))?.path;
        const origin = reference.find((each) => routeIn(each) ?? each.literals.some(({ text }) => text === segment));
        if (!origin) return [];
        return {
          ...{ kind: 'route', identifier: routeIn(origin) ?? route, test, line, origin },
          isStatedIn: (task) => hasSegment(task, segment),
          isKnownFrom: (base) =>
            hasSegment(base, segment) || ['"', "'", '`'].some((quote) => base.includes(`${quote}${segment}${quote}`)),
        };
      }),
    ),
  );
};

/** Those that go without saying. */
const OBVIOUS_STATUSES = ['200', '404', '500'];

export const sharedStatuses: Finder = (reference, tests) =>
  tests.flatMap((test) =>
    test.lines.flatMap((text, index) =>
      (text.match(/(?<![\w.])[2-5]\d\d(?![\w.])/g) ?? []).flatMap((status): Reliance | [] => {
        const name = STATUS_CODES[status];
        if (!name || OBVIOUS_STATUSES.includes(status)) return [];
        // It is a number like any other unless the test's line or the reference's says what it is.
        const holdsIt = (line: string): boolean =>
          mentions(line, status) && (/status|code/i.test(text) || /status/i.test(line));
        const origin = reference.find(({ lines }) => lines.some(holdsIt));
        if (!origin) return [];
        return {
          ...{ kind: 'status', identifier: status, test, line: index + 1, origin },
          isStatedIn: (task) => mentions(task, status) || mentions(task, name),
          isKnownFrom: (base) => mentions(base, status),
        };
      }),
    ),
  );

/** New files that a test imports by their path. */
export const sharedModules: Finder = (reference, tests) =>
  reference.flatMap((origin) => {
    const { modules } = origin.syntax ?? {};
    const target = modules?.pathOf(`${origin.repo}/${origin.file}`);
    if (!modules || !target || origin.before !== undefined || path.basename(target) === origin.repo) return [];
    const stem = path.basename(target);
    const asPath = new RegExp(`[/.]${escaped(stem)}(?![\\w-])|\\b${escaped(stem)}(\\.[a-z]{2,3}\\b|/)`);
    const isStatedIn = (task: string): boolean =>
      asPath.test(task) || quotedIn(task).some((quoted) => mentions(quoted, stem));
    return tests.flatMap((test) =>
      (test.syntax?.modules === modules ? (test.outline?.imports ?? []) : [])
        .filter(({ module }) => modules.leadsTo(module, `${test.repo}/${test.file}`, target))
        .map(
          ({ module, line }): Reliance => ({
            ...{ kind: 'module', identifier: origin.file, test, line, origin, isStatedIn },
            isKnownFrom: (base) => base.includes(module),
          }),
        ),
    );
  });
