import { stringify } from 'yaml';
import { classify } from '../../src/classify/classify.ts';
import { referenceFor } from '../../src/instance/instance.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { verifyInstance } from '../../src/verify/verify.ts';
import { diff, folder } from '../support/files.ts';
import { executor as localExecutor } from '../support/instance.ts';

const under = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${prefix}/${name}`, text]));
const within = (repo, files) =>
  Object.fromEntries(
    Object.entries(files).flatMap(([name, text]) =>
      name.startsWith(`${repo}/`) ? [[name.slice(repo.length + 1), text]] : [],
    ),
  );

async function build({ base, solution, tests, manifest, files = {} }) {
  const repos = [...new Set(Object.keys(base).map((name) => name.split('/')[0]))];
  const declared = Object.fromEntries(
    repos.map((repo) => [repo, { path: `repos/${repo}`, ...manifest.repos?.[repo] }]),
  );
  const instance = await loadInstance(
    folder({
      'instance.yaml': stringify({ format: 1, id: 'example', ...manifest, repos: declared }),
      'task.md': 'Make the change.\n',
      ...under('repos', base),
      ...under('solution', solution),
      ...under('tests', tests),
      ...files,
    }),
  );
  const executor = localExecutor();
  const verification = await verifyInstance(instance, executor, { repeat: 1 });
  if (verification.verdict !== 'joint') throw new Error(`${verification.verdict}: ${verification.reason}`);
  const { reference } = await executor.prepare(instance);

  function patchOf(repo, edits) {
    const after = within(repo, { ...base, ...solution });
    for (const [file, edit] of Object.entries(within(repo, edits))) {
      if (!Array.isArray(edit)) after[file] = edit;
      for (let index = 0; Array.isArray(edit) && index < edit.length; index += 2) {
        if (!after[file].includes(edit[index])) throw new Error(`${file} has no ${edit[index]}`);
        after[file] = after[file].replaceAll(edit[index], () => edit[index + 1]);
      }
    }
    return Buffer.from(diff(within(repo, base), after));
  }

  async function submit(edits, { side, ...options } = {}) {
    const patches = {};
    for (const repo of side ? [side] : repos) {
      if (edits[repo] === null) continue;
      const patch = Object.keys(within(repo, edits)).length > 0 ? patchOf(repo, edits) : reference[repo];
      if (patch) patches[repo] = patch;
    }
    const given = referenceFor(side ? verification.changed.filter((repo) => repo !== side) : []);
    const evaluation = await executor.evaluate({ instance, patches: { ...patches, ...given }, repeat: 1 });
    return classify({ instance, verification, patches, evaluation, executor, side, ...options });
  }
  return { submit };
}

/**
 * A verified instance from files by workspace path. `submit` grades and classifies the reference with some edits:
 * `{ 'repo/file': [from, to, from, to...] }`, or a file's whole text, or `{ repo: null }` to leave one untouched.
 */
export function system(files) {
  const built = [];
  return {
    async submit(edits, options) {
      built[0] ??= build(files);
      return (await built[0]).submit(edits, options);
    },
  };
}

export const CROSS = 'cross-repo-inconsistency';
export const INCOMPLETE = 'incomplete-implementation';
export const BROKEN = 'broken-build';

/** A failure in the form of a case's expectation. */
export const summaryOf = ({ mode, blame, evidence }) => ({
  mode,
  blame: blame.join(),
  says: evidence.map(({ text }) => text).join('\n'),
});
