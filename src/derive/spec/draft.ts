import { patchOf } from '../../build/patch.ts';
import { quote } from '../../common/shell-words.ts';
import { EMPTY_TREE } from '../../git/changes.ts';
import { InputError } from '../../instance/errors.ts';
import { referenceFor } from '../../instance/instance.ts';
import type { ManifestInput } from '../../instance/manifest.ts';
import type { DeriveOptions } from '../outcome.ts';
import { planFor, unchanged } from '../plan.ts';
import { type Draft, withDraft } from '../publish.ts';
import type { Source } from '../source.ts';
import type { Emptied } from './emptied.ts';

const MOST_SIGNS = 20;

/** The instance, all but its document. */
export async function draftOf(
  id: string,
  repo: Emptied,
  siblings: readonly Source[],
  { recipes, image, cacheDir }: DeriveOptions,
): Promise<Draft & { notes: string[]; toolchain: string }> {
  const { name, language, edits, gitDir } = repo;
  checkSiblings(name, siblings);
  const plan = planFor([repo, ...siblings.map((sibling) => unchanged(sibling, recipes))]);
  const specOf = (each: string): ManifestInput['repos'][string] => {
    const [sibling, build] = [siblings.find((other) => other.name === each), plan.builds[each]];
    if (!sibling) return { empty: true, language, build };
    return { url: sibling.url, commit: sibling.head.commit, access: 'readonly', build };
  };
  const manifest: ManifestInput = {
    format: 1,
    id,
    kind: 'generation',
    repos: Object.fromEntries(plan.order.map((each) => [each, specOf(each)])),
    suites: plan.suites,
    protect: plan.protect,
    limits: { agentSeconds: 3600, ...plan.limits },
    // Filled in later. It stands here to come before the long setup script.
    metadata: {},
    environment: { ...plan.environment, image: image ?? plan.environment.image },
  };
  const files: Draft['files'] = new Map();
  for (const side of (['solution', 'tests'] as const).filter((each) => edits[each].size > 0)) {
    files.set(`${side}/${name}.patch`, await patchOf(gitDir, EMPTY_TREE, edits[side], cacheDir));
  }
  return { manifest, files, notes: plan.notes, toolchain: plan.environment.image };
}

function checkSiblings(name: string, siblings: readonly Source[]): void {
  const names = [name, ...siblings.map((sibling) => sibling.name)];
  const twice = names.find((each, at) => names.indexOf(each) !== at);
  if (twice) throw new InputError(`two of the repositories are named ${twice}`);
  const plain = siblings.find(({ isPlainFolder }) => isPlainFolder);
  if (plain) throw new InputError(`the sibling ${plain.name} must be a git repository, so that it can be pinned`);
}

/** Some tests never touch the library. So that an empty repository scores nothing, none runs until something is written. */
export function withNoFreePasses(draft: Draft, { name, code, rules }: Emptied): Draft {
  const outermost = code.toSorted((a, b) => a.split('/').length - b.split('/').length).slice(0, MOST_SIGNS);
  const signs = [rules.manifest, ...outermost];
  const gate = `(cd "$WORKSPACE"/${quote(name)}; ${signs.map((file) => `[ -e ${quote(file)} ]`).join(' || ')}) || exit 1`;
  const suites = draft.manifest.suites.map((suite) => ({ ...suite, run: `${gate}\n${suite.run}` }));
  return { ...draft, manifest: { ...draft.manifest, suites } };
}

/** A build can fail for want of a tool, or because its tools import the library, while the tests load only the source. */
export async function withoutBrokenBuild<T extends Draft & { notes: string[] }>(
  draft: T,
  name: string,
  { executor, cacheDir }: DeriveOptions,
): Promise<T> {
  const { repos } = draft.manifest;
  if (!repos[name]?.build) return draft;
  const { builds, suites, tests } = await withDraft(draft, cacheDir, (instance) =>
    executor.evaluate({ instance, patches: referenceFor([name]), repeat: 1 }),
  );
  const isBroken = builds.some(({ repo, ok }) => repo === name && !ok);
  const isNeeded =
    suites.some(({ reported }) => !reported) || Object.values(tests).some(({ status }) => status === 'failed');
  if (!isBroken || isNeeded) return draft;
  const manifest = { ...draft.manifest, repos: { ...repos, [name]: { ...repos[name], build: undefined } } };
  return {
    ...draft,
    manifest,
    notes: [...draft.notes, 'its build fails here and its tests do without it, so it is left out'],
  };
}
