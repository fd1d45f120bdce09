import { encodingOf } from '../store/input.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/**
 * Undoes what saving did to a patch: UTF-16, a byte-order mark, a lost last newline, or CRLF on git's own lines.
 * Nothing is trimmed, and the CRLF of a patched file stays.
 */
export function restorePatch(saved: Buffer): Buffer {
  const encoding = encodingOf(saved);
  const bytes = encoding === 'utf-8' ? saved : Buffer.from(new TextDecoder(encoding).decode(saved));
  let text = bytes.toString('latin1');
  if (text.startsWith(BYTE_ORDER_MARK)) text = text.slice(BYTE_ORDER_MARK.length);
  if (/^(?:diff --git |\+\+\+ )[^\n]*/m.exec(text)?.[0].endsWith('\r')) text = text.replaceAll('\r\n', '\n');
  if (text !== '' && !text.endsWith('\n')) text += '\n';
  return Buffer.from(text, 'latin1');
}

interface Section {
  header: string[];
  body: string[];
}

/** One section per file. Hunks are counted, so a removed line that reads `-- x` is not taken for a header. */
function splitSections(text: string): Section[] {
  const sections: Section[] = [];
  const lines = text.split(/(?<=\n)/);
  let [removed, added] = [0, 0];
  for (const [index, line] of lines.entries()) {
    const current = sections.at(-1);
    const inHunk = (removed > 0 || added > 0) && /^[-+ \\\n]/.test(line);
    const plainHeader =
      line.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ') && (!current || current.body.length > 0);
    const hunk = HUNK.exec(line);
    if (inHunk) {
      if (!/^[+\\]/.test(line)) removed--;
      if (!/^[-\\]/.test(line)) added--;
      current?.body.push(line);
    } else if (line.startsWith('diff --git ') || plainHeader) {
      sections.push({ header: [line], body: [] });
      [removed, added] = [0, 0];
    } else if (hunk || current?.body.length || line.startsWith('GIT binary patch')) {
      [removed, added] = hunk ? [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)] : [0, 0];
      current?.body.push(line);
    } else current?.header.push(line);
  }
  return sections;
}

/** The section's header with `repo/` taken off its paths, or undefined if one of them lies elsewhere. */
function headerWithin({ header }: Section, repo: string): string[] | undefined {
  const name = Buffer.from(repo).toString('latin1').replace(/[.+]/g, '\\$&');
  const path = `("?)(?:[^/ ]+/)?${name}/`;
  const rewritten: string[] = [];
  let paths = 0;
  for (const line of header) {
    const move = /^((?:rename|copy) (?:from|to) "?)(.*\n)/s.exec(line);
    let result = line;
    if (line.startsWith('diff --git ')) {
      result = line.replace(
        new RegExp(`^diff --git ("?)(?:a/)?${name}/(.*?) ("?)(?:b/)?${name}/`),
        'diff --git $1a/$2 $3b/',
      );
    } else if (/^(---|\+\+\+) (?!\/dev\/null)/.test(line)) {
      const lead = header[0]?.startsWith('diff --git ') ? `("?)(?:[ab]/)?${name}/` : path;
      result = line.replace(new RegExp(`^(.{4})${lead}`), `$1$2${line.startsWith('-') ? 'a' : 'b'}/`);
    } else {
      // These lines carry the repository's name only if the diff was made from above it.
      const [, start = '', file = ''] = move ?? [];
      const named = move && !rewritten[0]?.includes(`/${file.trimEnd()}`) && new RegExp(`^${name}/`).test(file);
      rewritten.push(named ? start + file.slice(file.indexOf('/') + 1) : line);
      continue;
    }
    if (!new RegExp(`[ "/]${name}/`).test(line) || (result === line && !/^[ab]$/.test(repo))) return undefined;
    paths++;
    rewritten.push(result);
  }
  return paths > 0 ? rewritten : undefined;
}

/** Splits one diff whose paths begin with a repository's name. `outside` holds what belongs to none. */
export function splitByRepo(
  patch: Buffer,
  repos: readonly string[],
): { patches: Map<string, Buffer>; outside: Buffer } {
  const sections = splitSections(patch.toString('latin1'));
  const parts = new Map<string | undefined, string[]>();
  for (const section of sections) {
    const headers = repos.map((repo) => headerWithin(section, repo));
    const index = headers.findIndex(Boolean);
    const texts = parts.get(repos[index]) ?? [];
    texts.push([...(headers[index] ?? section.header), ...section.body].join(''));
    parts.set(repos[index], texts);
  }
  const bytesOf = (repo: string | undefined): Buffer => Buffer.from(parts.get(repo)?.join('') ?? '', 'latin1');
  return {
    patches: new Map(repos.filter((repo) => parts.has(repo)).map((repo) => [repo, bytesOf(repo)])),
    outside: sections.length === 0 && patch.toString().trim() ? patch : bytesOf(undefined),
  };
}
