import { writeBlob } from '../../src/git/changes.ts';
import { MODE, readBlobs } from '../../src/git/objects.ts';
import { manifestSchema } from '../../src/instance/manifest.ts';
import { separateProtected } from '../../src/workspace/protection/separate.ts';
import { folder, git } from '../support/files.ts';

const store = folder();
git(store, ['init', '--quiet', '--bare']);

async function stored(files) {
  const entries = new Map();
  for (const [file, text] of Object.entries(files))
    entries.set(file, text === null ? null : { mode: MODE.file, oid: await writeBlob(store, Buffer.from(text)) });
  return entries;
}

/** What becomes of edits to a repository `lib`, whose one suite has the command `run`. Nothing is run. */
export async function separate({ base, reference = {}, hidden = {}, run = 'true', build, format = 'tap', env }, edits) {
  const part = async (files) => ({
    form: 'patch',
    paths: Object.keys(files),
    applied: { changes: await stored(files) },
  });
  const repo = {
    name: 'lib',
    store,
    files: await stored(base),
    reference: await part(reference),
    hiddenTests: await part(hidden),
  };
  const manifest = manifestSchema.parse({
    format: 1,
    id: 'x',
    repos: { lib: { path: 'lib', build } },
    environment: { env },
    suites: [{ name: 's', dir: 'lib', run, format }],
  });
  const bench = { instance: { manifest, services: [], workspaceEnv: {} }, repos: [repo] };
  const { counted, setAside } = (await separateProtected(bench, new Map([[repo, await stored(edits)]]))).get(repo);
  const texts = {};
  for (const [file, entry] of counted) texts[file] = entry && String((await readBlobs(store, [entry.oid]))[0]);
  return { setAside, texts };
}
