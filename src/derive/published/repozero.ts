import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { append } from '../../common/collections.ts';
import { firstFew } from '../../common/text.ts';
import type { Converter, Importable } from '../../exchange/import.ts';
import { readPythonList } from '../../exchange/rows/python-list.ts';
import { InputError } from '../../instance/errors.ts';
import { nameSchema } from '../../instance/manifest.ts';
import type { Executor } from '../../jobs/executor.ts';
import { exists } from '../../store/files.ts';
import { parseJson, readText, validate } from '../../store/input.ts';
import { membersAsText } from './arguments.ts';
import { innerPathSchema } from './inner-path.ts';
import { type CompiledProgram, portOfCompiled } from './recorded-port.ts';

/** One half of the benchmark. Paths are from the root of its checkout. */
interface Track extends Pick<CompiledProgram, 'to' | 'image' | 'ignore'> {
  name: string;
  programs: string;
  /** A file, or a folder of them. */
  cases: string;
  /** The member of a case that names its program. */
  key: string;
  /** There are cases for more programs than it scores. Its script has a list of those, or of their libraries. */
  scored: { script: string; list: string };
  words(member: [string, string]): string[];
}

const TRACKS: readonly Track[] = [
  {
    name: 'py2js',
    to: 'javascript',
    programs: 'Py2JS/dataset',
    cases: 'evaluate/testcases/py2js',
    key: 'filename',
    scored: { script: 'evaluate/eval_py2js_docker.py', list: 'DEFAULT_VALID_IDS' },
    words: ([name, value]) => [`--${name}`, value],
    ignore: 'all-space',
  },
  {
    name: 'c2rust',
    to: 'rust',
    // Its programs are linked to libraries at paths that only this image has.
    image: 'ghcr.io/jessezzzzz/c2rust-arena:latest',
    programs: 'C2Rust/CppLarge',
    cases: 'evaluate/testcases/c2rust/cleaned_test_cases.jsonl',
    key: 'file_name',
    scored: { script: 'evaluate/eval_c2rust_docker.py', list: 'gold_pkgs' },
    words: ([, value]) => [value],
    ignore: 'outer-space',
  },
];

export interface Reading {
  /** Runs the programs. */
  executor: Executor;
  onNotice?: ((text: string) => void) | undefined;
}

/** The tasks of a checkout into which the data were downloaded. None where `root` is something else. */
export async function readRepoZero(root: string, reading: Reading): Promise<Importable[]> {
  const found: Importable[] = [];
  const lacking: string[] = [];
  for (const track of TRACKS) {
    if (!(await exists(path.join(root, track.cases)))) continue;
    if (await exists(path.join(root, track.programs))) found.push(...(await readTrack(root, track, reading)));
    else lacking.push(track.programs);
  }
  if (lacking.length === 0) return found;
  const message = `${root} lacks ${lacking.join(' and ')}. RepoZero's README says how to download its programs.`;
  if (found.length === 0) throw new InputError(message);
  reading.onNotice?.(message);
  return found;
}

async function readTrack(root: string, track: Track, { executor, onNotice }: Reading): Promise<Importable[]> {
  const { name, key, scored, words, to, image, ignore } = track;
  const script = path.join(root, scored.script);
  const listed = await listIn(script, scored.list);
  if (!listed)
    onNotice?.(`${script} has no list ${scored.list}, so programs that RepoZero leaves out are imported too.`);
  const cases = await casesByProgram(path.join(root, track.cases), key);
  const known = new Set([...cases.keys()].flatMap((file) => [file, file.split('/')[0]]));
  const caseless = listed?.filter((each) => !known.has(each)) ?? [];
  if (caseless.length > 0)
    onNotice?.(`${track.cases} has no case of these, so they are not imported: ${firstFew(caseless, 5)}.`);
  return [...cases].flatMap(([file, lines]) => {
    const [library = ''] = file.split('/');
    if (listed && !listed.includes(file) && !listed.includes(library)) return [];
    const source = path.join(root, track.programs, file);
    const id = validate(nameSchema, `repozero-${name}-${library}-${path.parse(file).name}`, `the name of ${source}`);
    const argumentsOf = (line: string): string[] =>
      membersAsText(line).flatMap((member) => (member[0] === key ? [] : words(member)));
    const convert: Converter = (options) => {
      const program = { id, source, library, to, image, ignore, inputs: lines.map(argumentsOf) };
      const metadata = { importedFrom: 'RepoZero', track: name, program: file };
      return portOfCompiled(program, metadata, { ...options, executor });
    };
    return { id, where: source, value: { convert } };
  });
}

async function listIn(script: string, name: string): Promise<string[] | undefined> {
  const text = (await exists(script)) ? await readText(script) : '';
  return readPythonList(new RegExp(`^${name} *= *(\\[[^\\]]*\\])`, 'm').exec(text)?.[1] ?? '');
}

/** The lines of JSON, by the program that each names. */
async function casesByProgram(place: string, key: string): Promise<Map<string, string[]>> {
  const isCases = (name: string): boolean => name.endsWith('.jsonl') && !path.basename(name).startsWith('.');
  const files = isCases(place) ? [place] : (await readdir(place)).sort().map((name) => path.join(place, name));
  const schema = z.object({ [key]: innerPathSchema });
  const byProgram = new Map<string, string[]>();
  for (const file of files.filter(isCases)) {
    for (const [at, line] of (await readText(file)).split('\n').entries()) {
      if (line.trim() === '') continue;
      const where = `${file}:${at + 1}`;
      append(byProgram, validate(schema, parseJson(line, where), where)[key] ?? '', line.trim());
    }
  }
  return byProgram;
}
