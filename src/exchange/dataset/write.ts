import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { licenceAt } from '../../build/task/licence.ts';
import { checkOut } from '../../git/checkout.ts';
import { localPathOf, type MirrorOptions, withoutCredentials } from '../../git/mirror.ts';
import { listTree } from '../../git/objects.ts';
import { InputError } from '../../instance/errors.ts';
import type { Instance, Overlay } from '../../instance/instance.ts';
import type { RepoSpec } from '../../instance/manifest.ts';
import type { TestRole } from '../../instance/verification.ts';
import { mainLanguage } from '../../languages/index.ts';
import { checkOutFile, writeAtomically } from '../../store/files.ts';
import { readPart } from '../../workspace/workbench.ts';
import { readEntries } from '../folder.ts';
import type { Verified } from '../verified.ts';
import type { DatasetRow } from './row.ts';

export interface DatasetOptions extends MirrorOptions {
  onNotice(text: string): void;
}

const statedSchema = z.object({ license: z.string() });
const provenanceSchema = z.object({ repos: z.record(z.string(), z.unknown()) });

/** One line for each instance. The file appears whole or not at all. */
export async function writeDataset(file: string, all: readonly Verified[], options: DatasetOptions): Promise<void> {
  await checkOutFile(file);
  async function* lines(): AsyncGenerator<string> {
    for (const verified of all) yield `${JSON.stringify(await rowOf(verified, options))}\n`;
  }
  await writeAtomically(file, lines());
}

async function rowOf({ instance, verification }: Verified, options: DatasetOptions): Promise<DatasetRow> {
  const { manifest } = instance;
  const withRole = (role: TestRole['role']): string =>
    JSON.stringify(Object.keys(verification.tests).filter((id) => verification.tests[id]?.role === role));
  const repos: DatasetRow['repos'] = [];
  for (const [name, spec] of Object.entries(manifest.repos)) repos.push(await repoOf(instance, name, spec, options));
  const entries = (await readEntries(instance.dir)).filter((entry) => !/^\.\w+\.tmp$/.test(entry.path));
  return {
    lockstep_format: 1,
    instance_id: instance.id,
    kind: manifest.kind,
    category: manifest.category ?? '',
    problem_statement: instance.task,
    repos,
    FAIL_TO_PASS: withRole('target'),
    PASS_TO_PASS: withRole('guard'),
    verdict: verification.verdict,
    provenance: JSON.stringify(manifest.metadata),
    digest: instance.digest,
    files: entries.map(({ content, ...entry }) => {
      const encoding = isUtf8(content) && !content.includes(0) ? 'utf8' : 'base64';
      return { ...entry, encoding, content: content.toString(encoding) };
    }),
  };
}

async function repoOf(
  instance: Instance,
  name: string,
  spec: RepoSpec,
  options: DatasetOptions,
): Promise<DatasetRow['repos'][number]> {
  const { url = '', commit = '' } = spec;
  if (withoutCredentials(url) !== url && url.startsWith('http')) {
    throw new InputError(`${instance.dir}/instance.yaml: repos.${name}.url holds a login, which must not be published`);
  }
  if (url && localPathOf(url) !== undefined) {
    options.onNotice(`${instance.id}: ${name} comes from ${url}, which others may not have.`);
  }
  const checkout = await checkOut(spec, instance.dir, options);
  const base = { store: checkout.store, tree: checkout.commit };
  const files = await listTree(base.store, base.tree);
  const diffOf = async (overlays: Record<string, Overlay>): Promise<string> =>
    Object.hasOwn(overlays, name) ? String(await (await readPart(overlays[name], base, files)).patch()) : '';
  const { metadata } = instance.manifest;
  const stated = statedSchema.safeParse(provenanceSchema.safeParse(metadata).data?.repos[name]).data;
  return {
    name,
    url,
    base_commit: commit,
    language: spec.language ?? mainLanguage(files.keys()) ?? '',
    license:
      stated?.license ??
      (await licenceAt(base.store, base.tree)) ??
      statedSchema.safeParse(metadata.source ?? metadata).data?.license ??
      '',
    patch: await diffOf(instance.solution),
    test_patch: await diffOf(instance.tests),
  };
}
