import { remember } from '../../common/memory.ts';
import { inListedFile, placedName } from '../../instance/listed-name.ts';
import { allLanguages, languageFor } from '../../languages/index.ts';
import type { ListedTest, Snapshot } from '../../languages/shared/ecosystem.ts';
import type { ForeignTask } from './task.ts';

/** A row's tests, each with the files that it names, or else those in which a language of the change finds it. */
export function listedTests(
  { failToPass, passToPass }: Pick<ForeignTask, 'failToPass' | 'passToPass'>,
  head: Snapshot,
  changed: readonly string[],
): ListedTest[] {
  const ecosystems = new Set(changed.flatMap((file) => languageFor(file)?.ecosystem ?? []));
  const locators = allLanguages().flatMap(
    ({ ecosystem, rows }) => (ecosystem && ecosystems.has(ecosystem) && rows?.locator?.(head)) || [],
  );
  const filesNamed = (file: string): string[] =>
    remember(head, `files named ${file}`, () => inListedFile(file, head.files, (each) => each));
  return [...failToPass, ...passToPass].map((name, index) => {
    const isTarget = index < failToPass.length;
    const placed = placedName(name);
    const files = placed ? filesNamed(placed.file) : [];
    if (placed && files.length > 0) return { title: placed.title, files, namesFile: true, isTarget };
    return { title: name, files: locators.flatMap((locate) => locate(name)), namesFile: false, isTarget };
  });
}
