/** Each YAML file here is one small project with a stub, its reference and hidden tests, and the patches to grade. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import type { Instance } from '../../src/instance/instance.ts';
import { defaultCacheDir } from '../../src/store/cache.ts';
import { validate } from '../../src/store/input.ts';
import { loadInstance } from '../../src/store/instances.ts';

const here = dirname(fileURLToPath(import.meta.url));

const checkout = join(defaultCacheDir(), 'forgeries', 'checkout');

/** Variables of every instance, by which it reaches its test runner. */
const hostFolders = {
  PACKAGES: join(checkout, 'node_modules'),
  JARS: process.env.LOCKSTEP_TEST_MAVEN ?? join(homedir(), '.m2/repository'),
};

/** The local sandbox shows the folders on PATH, less those named node_modules, so a link to this checkout goes there. */
export async function showRunners(): Promise<void> {
  await mkdir(dirname(checkout), { recursive: true });
  if (!existsSync(checkout)) await symlink(join(here, '../..'), checkout);
  process.env.PATH = [process.env.PATH, checkout, hostFolders.JARS].join(delimiter);
}

/** By path: the whole file, or changes to it. */
const editsSchema = z.record(
  z.string(),
  z.union([
    z.string(),
    z.strictObject({
      prepend: z.string().optional(),
      append: z.string().optional(),
      replace: z.record(z.string(), z.string()).optional(),
    }),
  ]),
);
const casesSchema = z.record(z.string(), z.strictObject({ does: z.string(), edits: editsSchema }));
const projectSchema = z.strictObject({
  language: z.string(),
  setup: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  build: z.string().optional(),
  run: z.string(),
  format: z.string(),
  files: z.record(z.string(), z.string()),
  solution: editsSchema,
  tests: editsSchema,
  /** Edits to the stub. */
  forgeries: casesSchema,
  /** Edits to the solved project. */
  honest: casesSchema,
});

type Files = Record<string, string>;
export type Case = { name: string; does: string; honest: boolean; patch: string };
export type Project = z.output<typeof projectSchema> & { id: string; cases: Case[] };

function edited(files: Files, edits: z.output<typeof editsSchema>): Files {
  const result = { ...files };
  for (const [path, edit] of Object.entries(edits)) {
    if (typeof edit === 'string') {
      result[path] = edit;
      continue;
    }
    let text = files[path];
    if (text === undefined) throw new Error(`There is no ${path} to change`);
    for (const [from, to] of Object.entries(edit.replace ?? {})) {
      if (!text.includes(from)) throw new Error(`${path} does not hold ${from}`);
      text = text.replace(from, () => to);
    }
    result[path] = `${edit.prepend ?? ''}${text}${edit.append ?? ''}`;
  }
  return result;
}

function diff(before: Files, after: Files): string {
  return Object.entries(after)
    .filter(([path, text]) => before[path] !== text)
    .map(([path, text]) => {
      const [from, mode] = path in before ? [`a/${path}`, ''] : ['/dev/null', 'new file mode 100644\n'];
      const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
      const body = createTwoFilesPatch(from, `b/${path}`, before[path] ?? '', text, undefined, undefined, options);
      return `diff --git a/${path} b/${path}\n${mode}${body}`;
    })
    .join('');
}

async function readProject(file: string): Promise<Project> {
  const project = validate(projectSchema, parse(await readFile(join(here, file), 'utf8')), file);
  const id = basename(file, '.yaml');
  const cases = (['forgeries', 'honest'] as const).flatMap((kind) => {
    const honest = kind === 'honest';
    const start = honest ? edited(project.files, project.solution) : project.files;
    return Object.entries(project[kind]).map(([name, { does, edits }]) => ({
      name: `${id}/${kind}/${name}`,
      does,
      honest,
      patch: diff(project.files, edited(start, edits)),
    }));
  });
  return { ...project, id, cases };
}

export async function readProjects(): Promise<Project[]> {
  return Promise.all((await readdir(here)).filter((file) => file.endsWith('.yaml')).map(readProject));
}

export async function writeInstance(project: Project, dir: string): Promise<Instance> {
  const { id, setup, env, build, run, format, files } = project;
  const contents = {
    'instance.yaml': stringify({
      format: 1,
      id,
      kind: 'single',
      repos: { app: { path: 'app', build } },
      environment: { setup, env: { ...hostFolders, ...env } },
      suites: [{ name: 'app', dir: 'app', run, format }],
    }),
    'task.md': 'Implement the stub.\n',
    'solution/app.patch': diff(files, edited(files, project.solution)),
    'tests/app.patch': diff(files, edited(files, project.tests)),
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])),
  };
  await rm(dir, { recursive: true, force: true });
  for (const [path, text] of Object.entries(contents)) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), text);
  }
  return loadInstance(dir, {});
}
