import { withoutLeaks } from '../../analysis/leaks.ts';
import type { Recipes } from '../../build/recipes.ts';
import type { ManifestInput } from '../../instance/manifest.ts';
import { languageNamed, languageOfFile, mainLanguage } from '../../languages/index.ts';
import type { Library } from '../../languages/shared/library.ts';
import type { PortSource } from '../../languages/shared/port.ts';
import { blocks, fenced } from '../markdown.ts';
import { Unsuitable } from '../outcome.ts';
import { installedOriginal, NO_SUITE, unchanged } from '../plan.ts';
import { readmeOf } from '../readme.ts';
import { codeFiles, countLines, type Source } from '../source.ts';
import { referenceOf } from '../spec/document.ts';
import { type Ruled, takeInventory } from '../spec/inventory.ts';
import type { Driver } from './drivers.ts';

/** The library that is to be ported: how it is run, and what may be told of it. */
export interface Original {
  language: string;
  lines: number;
  readme: string;
  /** Its whole interface, for a model that writes drivers. */
  manual: string;
  manifest: ManifestInput;
  /** For a library that could be installed where the agent works. */
  installable?: Ruled;
  /** The part of the interface that a driver calls. */
  calledBy(driver: Driver): { names: string[]; reference: string };
  /** Both run in a folder where the file `driver` holds its text. `run` gets the arguments as "$@". */
  commands(driver: Driver): { prepare: string; run: string };
}

type Described = Pick<Original, 'readme' | 'manual' | 'installable' | 'calledBy'>;

const LONGEST_MANUAL = 100_000;

/** `from` names the languages that it may be in. */
export async function readOriginal(source: Source, from: readonly string[], recipes?: Recipes): Promise<Original> {
  const { name, head } = source;
  const all = codeFiles(head.files).filter((file) => from.includes(languageOfFile(file) ?? ''));
  const { portSource, library: rules, ecosystem } = languageNamed(mainLanguage(all)) ?? {};
  const code = portSource?.libraryFiles?.(all, head) ?? all;
  const language = mainLanguage(code);
  if (!portSource || !language)
    throw new Unsuitable(`it has no source in ${from.join(' or ')}, which this port is made from`);
  const library = { name, head, code, tests: [], roots: portSource.roots };
  const described = rules ? await byOutline({ ...library, rules }) : byDeclarations(library, language, portSource);
  const needsInstall = head.packages
    .filter((each) => each.ecosystem === ecosystem?.name && each.dir === '')
    .some(({ dependencies }) => dependencies.some(({ scope }) => scope === 'runtime'));
  return {
    ...described,
    language,
    lines: countLines(head, code),
    manual: blocks(described.readme, described.manual).slice(0, LONGEST_MANUAL),
    manifest: manifestOf(source, portSource.image, needsInstall, recipes),
    commands: (driver) => portSource.commands(library, driver.language),
  };
}

/** With nothing to install, an image is all that it needs. */
function manifestOf(source: Source, image: string, needsInstall: boolean, recipes?: Recipes): ManifestInput {
  const { name, url, head } = source;
  const { prepare, setup, build, env } = unchanged(source, recipes).recipe;
  if (needsInstall || prepare || setup || build) return installedOriginal(source, recipes);
  const repos = { [name]: { url, commit: head.commit } };
  return { format: 1, id: name, kind: 'single', repos, suites: [NO_SUITE], environment: { image, env } };
}

function callsIn({ text }: Driver): Set<string> {
  return new Set(text.match(/\w+(?=\s*\()/g));
}

async function byOutline(library: Ruled): Promise<Described> {
  const inventory = await takeInventory(library);
  const { modules } = inventory;
  return {
    readme: withoutLeaks(readmeOf(library.head), inventory),
    manual: referenceOf(modules),
    installable: library,
    calledBy(driver) {
      const [calls, words] = [callsIn(driver), new Set(driver.text.match(/\w+/g))];
      const used = modules.map((module) => {
        // A special method is called by no name of its own.
        const definitions = module.definitions.filter(({ name, owner = '' }) =>
          owner ? calls.has(name) || (name.startsWith('__') && words.has(owner)) : words.has(name),
        );
        return { ...module, definitions, exports: [] };
      });
      const names = used.flatMap(({ definitions }) => definitions.flatMap(({ name }) => (calls.has(name) ? name : [])));
      return { names: [...new Set(names)], reference: withoutLeaks(referenceOf(used), inventory) };
    },
  };
}

function byDeclarations(library: Library, language: string, { declarations }: PortSource): Described {
  const { head } = library;
  const declared = declarations?.(library);
  return {
    readme: readmeOf(head),
    manual: blocks(...(declared?.files ?? []).map((file) => `${file}:\n${fenced(head.text(file) ?? '', language)}`)),
    calledBy(driver) {
      const names = [...callsIn(driver)].filter((call) => declared?.of(call));
      return { names, reference: fenced(names.map((name) => declared?.of(name)).join('\n\n'), language) };
    },
  };
}
