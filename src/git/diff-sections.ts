const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** The lines of one file in a diff, with their endings and one character for each byte. */
export interface Section {
  header: string[];
  body: string[];
  /** The body, less binary data and whatever text follows the hunks. */
  hunkLines: string[];
}

/**
 * The `diff` library cannot write binary data or bytes that are not UTF-8 again, so each file's own lines are kept.
 * Hunks are counted, so a removed line that reads `-- x` is not taken for a header.
 */
export function splitSections(text: string): Section[] {
  const sections: Section[] = [];
  const lines = text.split(/(?<=\n)/);
  let [removed, added] = [0, 0];
  for (const [index, line] of lines.entries()) {
    const current = sections.at(-1);
    const inHunk = ((removed > 0 || added > 0) && /^[-+ \n]/.test(line)) || (line[0] === '\\' && current?.body.length);
    const plainHeader =
      line.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ') && (!current || current.body.length > 0);
    const hunk = HUNK.exec(line);
    if (inHunk) {
      if (!/^[+\\]/.test(line)) removed--;
      if (!/^[-\\]/.test(line)) added--;
      current?.body.push(line);
      current?.hunkLines.push(line);
    } else if (line.startsWith('diff --git ') || plainHeader) {
      sections.push({ header: [line], body: [], hunkLines: [] });
      [removed, added] = [0, 0];
    } else if (hunk || current?.body.length || line.startsWith('GIT binary patch')) {
      [removed, added] = hunk ? [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)] : [0, 0];
      current?.body.push(line);
      if (hunk) current?.hunkLines.push(line);
    } else current?.header.push(line);
  }
  return sections;
}
