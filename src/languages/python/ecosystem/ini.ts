export type Ini = Record<string, Record<string, string> | undefined>;

/** tox.ini, setup.cfg and pytest.ini, by section and key. A value goes on for as long as its lines are indented. */
export function readIni(text: string | undefined): Ini {
  const sections = (text ?? '').replace(/^\uFEFF|\r|^[ \t]*[#;].*/gm, '').split(/^(?=\[)/m);
  return Object.fromEntries(
    sections.map((section) => {
      const entries = [...section.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n(?:[ \t].*)?$)*)/gm)];
      const values = entries.map(([, key = '', value = '']) => [key.replaceAll('-', '_'), value.trim()]);
      return [/^\[(.*)\]/.exec(section)?.[1] ?? '', Object.fromEntries(values)];
    }),
  );
}

export function linesOf(value: string | undefined): string[] {
  return (value ?? '').split('\n').flatMap((line) => line.replace(/(^|\s)#.*/, '').trim() || []);
}
