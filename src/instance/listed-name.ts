/** A test's name as another benchmark lists it, parted from the file in front of it. */
export interface PlacedName {
  file: string;
  /** Empty where the name is that of the file alone. */
  title: string;
}

/** A space alone parts only a path with folders from the title, since a title may begin with a file's name. */
const PLACED = /^(?:\.\/)?([^\s:|]+\.[A-Za-z]\w*)(?:$|\s*(?:::?|[|>›])\s*|(?<=\/\S*)\s+)(.*)$/s;

/** Undefined where nothing like a file comes first. A dotted class looks like one too, so callers check the file. */
export function placedName(listed: string): PlacedName | undefined {
  const [, file, title = ''] = PLACED.exec(listed) ?? [];
  return file === undefined ? undefined : { file, title };
}

/**
 * The items whose path, from the repository's root, a listed file stands for. It may be given from the root, from a
 * package's folder, or from the root of the benchmark's own machine.
 */
export function inListedFile<T>(file: string, items: readonly T[], pathOf: (item: T) => string): T[] {
  const parts = file.split('/');
  for (const whole of file.startsWith('/') ? parts.map((_, start) => parts.slice(start).join('/')) : [file]) {
    const found = items.filter((item) => pathOf(item) === whole);
    if (found.length > 0) return found;
  }
  return items.filter((item) => pathOf(item).endsWith(`/${file}`));
}
