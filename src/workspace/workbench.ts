import { isTestPath } from '../analysis/file-roles.ts';
import { type Applied, applyPatch, type Changes, patchOf, sameEntry, storeFolder, type Tree } from '../git/changes.ts';
import { type Checkout, checkOut, resolveUrl } from '../git/checkout.ts';
import { localPathOf } from '../git/mirror.ts';
import { listTree, MODE, type TreeEntry } from '../git/objects.ts';
import { restorePatch } from '../git/patch-text.ts';
import { InputError } from '../instance/errors.ts';
import type { Instance, Overlay } from '../instance/instance.ts';
import { mainLanguage, UNKNOWN_LANGUAGE } from '../languages/index.ts';
import type { Environment, PrepareOptions, Sandbox } from '../sandbox/sandbox.ts';
import { readInput } from '../store/input.ts';
import { packagePath } from '../store/package.ts';
import { baselinesAfterSetup } from './baseline.ts';

/** A repository's part of the reference or of the hidden tests. */
export interface Part {
  applied: Applied;
  form: Overlay['form'];
  /** Every path that it holds. In a folder, some may equal their base. */
  paths: string[];
  /** As a diff, whichever form it has. */
  patch(): Promise<Buffer>;
}

/** A repository at its baseline. */
export interface RepoBase extends Tree {
  name: string;
  /** The repository before setup. */
  commit: string;
  files: ReadonlyMap<string, TreeEntry>;
  reference: Part;
  hiddenTests: Part;
}

/** An instance with its environment built: all that the two primitives need. */
export interface Workbench {
  instance: Instance;
  environment: Environment;
  /** In the manifest's order. */
  repos: RepoBase[];
  warnings: string[];
}

export interface WorkbenchOptions extends PrepareOptions {
  cacheDir: string;
}

export async function checkOutAll(instance: Instance, options: WorkbenchOptions): Promise<Record<string, Checkout>> {
  const checkouts: Record<string, Checkout> = {};
  for (const [name, spec] of Object.entries(instance.manifest.repos)) {
    options.onStep?.(`checking out ${name}`);
    checkouts[name] = await checkOut(spec, instance.dir, options).catch((error: unknown) => {
      throw error instanceof InputError
        ? new InputError(`${instance.dir}/instance.yaml: repos.${name}: ${error.message}`)
        : error;
    });
  }
  return checkouts;
}

export async function buildWorkbench(
  instance: Instance,
  checkouts: Record<string, Checkout>,
  sandbox: Sandbox,
  options: WorkbenchOptions,
): Promise<Workbench> {
  const clones = Object.values(instance.manifest.repos).flatMap(
    ({ url }) => (url && localPathOf(resolveUrl(url, instance.dir))) || [],
  );
  const forbidden = [instance.dir, options.cacheDir, packagePath('instances'), ...clones];
  const environment = await sandbox.prepare({ instance, checkouts, forbidden }, options);
  const baselines = instance.manifest.environment.setup
    ? await baselinesAfterSetup(environment, checkouts, options.signal)
    : {};
  const repos = await reposOf(instance, checkouts, baselines);
  const gaps = Object.entries(checkouts).flatMap(([name, { absent }]) =>
    absent.length > 0
      ? `The clone of ${name} lacks ${absent.join(', ')}, so its checkout has neither that nor any history.`
      : [],
  );
  return { instance, environment, repos, warnings: [...gaps, ...(Object.values(baselines)[0]?.warnings ?? [])] };
}

/** Without `baselines`, the repositories as they are before any setup. */
export function reposOf(
  instance: Instance,
  checkouts: Record<string, Checkout>,
  baselines: Record<string, { tree: string }> = {},
): Promise<RepoBase[]> {
  return Promise.all(
    Object.entries(checkouts).map(async ([name, { store, commit }]): Promise<RepoBase> => {
      const base = { store, tree: baselines[name]?.tree ?? commit };
      const files = await listTree(store, base.tree);
      const part = (overlays: Record<string, Overlay>): Promise<Part> =>
        readPart(Object.hasOwn(overlays, name) ? overlays[name] : undefined, base, files);
      return {
        name,
        commit,
        ...base,
        files,
        reference: await part(instance.solution),
        hiddenTests: await part(instance.tests),
      };
    }),
  );
}

export function changesOf({ applied }: Pick<Part, 'applied'>): Changes {
  return 'changes' in applied ? applied.changes : new Map();
}

export function languageOf({ instance }: Workbench, repo: RepoBase): string {
  const sources = [...repo.files.keys(), ...repo.reference.paths].filter((file) => !isTestPath(file));
  const declared = instance.manifest.repos[repo.name]?.language?.toLowerCase();
  return declared ?? mainLanguage(new Set(sources)) ?? UNKNOWN_LANGUAGE;
}

export async function readPart(
  overlay: Overlay | undefined,
  base: Tree,
  files: ReadonlyMap<string, TreeEntry>,
): Promise<Part> {
  if (overlay?.form === 'patch') {
    const patch = restorePatch(await readInput(overlay.path));
    const applied = await applyPatch(base, patch);
    return { form: 'patch', applied, paths: [...changesOf({ applied }).keys()], patch: async () => patch };
  }
  const laid = overlay ? await storeFolder(base.store, overlay.path) : new Map<string, TreeEntry>();
  const changes = new Map<string, TreeEntry>();
  for (const [file, given] of laid) {
    // Folders lose their executable bits on some journeys, so a script stays a script.
    const stillExecutable = given.mode === MODE.file && files.get(file)?.mode === MODE.executable;
    const entry = stillExecutable ? { ...given, mode: MODE.executable } : given;
    if (!sameEntry(entry, files.get(file))) changes.set(file, entry);
  }
  let patch: Promise<Buffer> | undefined;
  return {
    form: 'folder',
    applied: { changes },
    paths: [...laid.keys()],
    patch: () => (patch ??= patchOf(base, changes)),
  };
}
