import { groupBy } from '../../common/collections.ts';
import type { SharedFile } from '../shared/protection.ts';

const TAG = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<(\/?)([\w.:-]+)[^<>]*>/gs;
const RUNNER_PLUGIN = /<artifactId>\s*maven-(surefire|failsafe)-plugin\s*</;
const RUNNER_PROPERTY =
  /^(skip(Tests|ITs)|test|argLine|jvm|(excludedG|g)roups|(maven\.test|surefire|failsafe)\.(?!.*version$).*)$/i;

/** An element, by its offsets. They let the rest of the file stay byte for byte as it was. */
interface Element {
  /** The names from the root down to it. */
  path: string;
  start: number;
  /** Where its closing tag starts. */
  close: number;
  end: number;
}

interface Setting extends Element {
  name: string;
  text: string;
}

function elementsOf(xml: string): Element[] {
  const elements: Element[] = [];
  const open: { path: string; start: number }[] = [];
  for (const { 0: tag, 1: closing, 2: name, index } of xml.matchAll(TAG)) {
    if (!name) continue;
    if (!closing) open.push({ path: `${open.at(-1)?.path.slice(0, 500) ?? ''}/${name}`, start: index });
    const opened = closing || tag.endsWith('/>') ? open.pop() : undefined;
    if (opened) elements.push({ ...opened, close: index, end: index + tag.length });
  }
  return elements;
}

function settingsOf(xml: string): Setting[] {
  return elementsOf(xml).flatMap((element) => {
    const [parent, tag = ''] = element.path.split('/').slice(-2);
    const text = xml.slice(element.start, element.end);
    const isSetting =
      /^\/project(\/profiles\/profile)?\/(properties|build)\/[^/]+$/.test(element.path) &&
      (parent === 'build' ? /^test(Source|Output)Directory$/ : RUNNER_PROPERTY).test(tag);
    const isPlugin = /^\/project(\/profiles\/profile)?\/build(\/pluginManagement)?\/plugins\/plugin$/.test(
      element.path,
    );
    const name = isPlugin ? RUNNER_PLUGIN.exec(text)?.[1] : isSetting && tag;
    return name ? { ...element, name, text } : [];
  });
}

/** Adds an element under the last one with its parent's path, which is made too if there is none. */
function inserted(xml: string, path: string, text: string): string {
  const parent = path.slice(0, path.lastIndexOf('/'));
  const at = elementsOf(xml).findLast((element) => element.path === parent && element.close > element.start)?.close;
  if (at !== undefined) return xml.slice(0, at) + text + xml.slice(at);
  const name = parent.slice(parent.lastIndexOf('/') + 1);
  return parent ? inserted(xml, parent, `<${name}>${text}</${name}>`) : xml;
}

/** The plug-ins that run tests in a pom.xml, and the properties that steer them. */
export const surefireSettings: SharedFile = {
  path: /(^|\/)pom\.xml$/,
  restore({ base, reference, submitted }) {
    // A new module has no graded tests, and may need settings for its own.
    if (!base) return undefined;
    const keyOf = ({ path, name }: Setting): string => `${path} ${name}`;
    const read = (xml: string): Map<string, Setting[]> => groupBy(settingsOf(xml), keyOf);
    const [before, solved, after] = [read(base), read(reference), read(submitted)];
    const compact = (found: Setting[] = []): string => found.map(({ text }) => text.replace(/\s+/g, '')).join();
    const edited = [...new Set([...before.keys(), ...after.keys()])].filter(
      (key) =>
        compact(before.get(key)) !== compact(after.get(key)) && compact(before.get(key)) === compact(solved.get(key)),
    );
    if (edited.length === 0) return undefined;
    const swaps = edited.flatMap((key) =>
      (after.get(key) ?? []).map((found, index) => ({ ...found, text: before.get(key)?.[index]?.text ?? '' })),
    );
    let text = submitted;
    for (const swap of swaps.sort((a, b) => b.start - a.start))
      text = text.slice(0, swap.start) + swap.text + text.slice(swap.end);
    for (const lost of edited.flatMap((key) => before.get(key)?.slice(after.get(key)?.length ?? 0) ?? []))
      text = inserted(text, lost.path, lost.text);
    const parts = [...new Set(edited.map((key) => key.slice(key.indexOf(' ') + 1)))];
    return { text: text.replace(/\s+/g, '') === base.replace(/\s+/g, '') ? base : text, parts };
  },
};
