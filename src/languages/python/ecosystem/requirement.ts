import path from 'node:path';
import { parse } from '@renovatebot/pep440';
import type { Snapshot } from '../../shared/ecosystem.ts';
import { type Table, tableAt, textOf, textsOf } from '../../shared/loose.ts';
import { linesOf } from './ini.ts';
import { normalisePythonName } from './manifest.ts';

/** One line of PEP 508. */
export interface Requirement {
  name: string;
  extras: string[];
  /** Such as `>=1,<2` or `@ https://...`, or empty. */
  range: string;
  marker: string;
}

const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?\s*((?:[<>=!~(@][^;]*)?)(?:;(.*))?$/;

export function parseRequirements(lines: readonly string[]): Requirement[] {
  return lines.flatMap((line) => {
    const named = line.replace(/^(?:-e\s+)?(\w+[+:]\S+?)#egg=([\w.-]+)\S*/, '$2 @ $1');
    const [, name, extras = '', range = '', marker = ''] = REQUIREMENT.exec(named.trim()) ?? [];
    if (!name || /^@\s*(file:|\{|\.)/.test(range)) return [];
    return {
      name: normalisePythonName(name),
      extras: namesIn(extras),
      range: range.startsWith('@') ? `@ ${range.slice(1).trim()}` : range.replace(/[()\s]/g, ''),
      marker: marker.trim(),
    };
  });
}

export function namesIn(list: string): string[] {
  return (list.match(/[\w.-]+/g) ?? []).map(normalisePythonName);
}

export function formatRequirement({ name, extras, range, marker }: Requirement): string {
  const wanted = `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}`;
  return `${wanted}${range.startsWith('@') ? ' ' : ''}${range}${marker && ` ; ${marker}`}`;
}

export function isExact({ range }: Requirement): boolean {
  return /^===?[^,*]+$/.test(range);
}

/** The lines of a requirements file in `dir`, with those of the files that they include. */
export function expandIncludes(lines: string[], dir: string, snapshot: Snapshot, seen = new Set<string>()): string[] {
  return lines.flatMap((line) => {
    const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];
    if (!included) return line.replace(/\s+--hash.*|\s*\\$/, '');
    const file = path.posix.join(dir, included);
    if (seen.has(file)) return [];
    return expandIncludes(linesOf(snapshot.text(file)), path.posix.dirname(file), snapshot, seen.add(file));
  });
}

/** A table of Poetry's dependencies. */
export function fromPoetry(table: unknown, { optional = false } = {}): Requirement[] {
  const lines = Object.entries(tableAt(table)).flatMap(([name, value]) =>
    [value].flat().flatMap((choice) => {
      const details: Table = typeof choice === 'string' ? { version: choice } : tableAt(choice);
      return name === 'python' || Boolean(details.optional) !== optional ? [] : poetryLine(name, details);
    }),
  );
  return parseRequirements(lines);
}

function poetryLine(name: string, { version, git, rev, tag, extras, markers, python, platform }: Table): string {
  const revision = textOf(rev ?? tag);
  const range = git ? `@ git+${git}${revision ? `@${revision}` : ''}` : poetryRange(textOf(version) ?? '');
  const pythons = poetryRange(textOf(python) ?? '').match(/[<>=!~]+[^,]+/g) ?? [];
  const conditions = [
    ...(markers ? [`(${markers})`] : []),
    ...pythons.map((clause) => clause.replace(/^([<>=!~]+)(.*)/, 'python_version $1 "$2"')),
    ...(platform ? [`sys_platform == "${platform}"`] : []),
  ];
  return `${name}[${textsOf(extras).join(',')}]${range}${conditions.length > 0 ? ` ; ${conditions.join(' and ')}` : ''}`;
}

/** PEP 440 has no "or", so a range with one is left open. */
export function poetryRange(range: string): string {
  if (range.includes('|')) return '';
  const clauses = [...range.matchAll(/([<>=!~^]{0,3})\s{0,9}(\d[^\s,]*)/g)].flatMap(
    ([, operator = '', version = '']) => {
      if (operator !== '^' && operator !== '~') return `${operator.replace(/^=?$/, '==')}${version}`;
      const parts = parse(version.replace(/\.\*$/, ''))?.release;
      if (!parts) return [];
      const firstNonZero = parts.findIndex((part, index) => part > 0 || index === parts.length - 1);
      const place = operator === '^' ? firstNonZero : Math.min(1, parts.length - 1);
      return `>=${version.replace(/\.\*$/, '')},<${[...parts.slice(0, place), (parts[place] ?? 0) + 1].join('.')}`;
    },
  );
  return clauses.join(',');
}
