import type { Category, ManifestInput } from '../instance/manifest.ts';
import { allEcosystems, languageFor, mainLanguage } from '../languages/index.ts';
import type { Change } from '../languages/shared/ecosystem.ts';
import { upstreamFirst } from '../languages/shared/order.ts';
import type { KnownClones } from '../store/known-clones.ts';
import { type InstanceFiles, manifestFiles, withClones } from './instance-folder.ts';
import { type Repairs, repairsText } from './mend/repairs.ts';
import { patchOf } from './patch.ts';
import { planInstance } from './plan.ts';
import type { Part } from './read-change.ts';
import type { Recipes } from './recipes.ts';
import { needWith } from './services/serving.ts';
import { standaloneRepos } from './standalone.ts';

/** All that an instance is made from. */
export interface Design {
  id: string;
  parts: readonly Part[];
  clones: KnownClones;
  recipes: Recipes;
  /** The part of `recipes` that an agent wrote. */
  repairs?: Repairs;
  task: string;
  category: Category | undefined;
  metadata: NonNullable<ManifestInput['metadata']>;
}

export interface DraftOptions {
  cacheDir: string;
  image?: string;
  tests: Change['tests'];
}

export interface Draft {
  manifest: ManifestInput;
  files: InstanceFiles;
  notes: string[];
}

export async function draftInstance(design: Design, options: DraftOptions, failures?: 'lenient'): Promise<Draft> {
  const { id, parts, category, metadata } = design;
  const date = new Date(Math.max(...parts.map((part) => part.date.getTime())));
  const plan = planInstance({ repos: parts, date, tests: options.tests }, allEcosystems(), design.recipes, failures);
  const serversFirst = upstreamFirst(parts, needWith(plan.reaches));
  const standalone = standaloneRepos(serversFirst, design.recipes, plan.reaches);
  const repoOf = ({ name, url, base, ...change }: Part): ManifestInput['repos'][string] => ({
    url,
    commit: base.commit,
    language: languageOf(change),
    reaches: plan.reaches?.[name]?.length ? plan.reaches[name] : undefined,
    gap: plan.gaps?.[name],
    build: plan.builds[name],
    standalone: standalone.includes(name) || undefined,
  });
  const manifest: ManifestInput = {
    format: 1,
    id,
    category,
    repos: Object.fromEntries(serversFirst.map((part) => [part.name, repoOf(part)])),
    environment: { ...plan.environment, image: options.image ?? plan.environment.image },
    suites: plan.suites,
    protect: plan.protect.length > 0 ? plan.protect : undefined,
    limits: Object.keys(plan.limits).length > 0 ? plan.limits : undefined,
    metadata,
  };
  const files = withClones(manifestFiles(manifest), design.clones).set('task.md', design.task);
  if (design.repairs) files.set('recipes.yaml', repairsText(design.repairs));
  if (plan.compose) files.set('compose.yaml', plan.compose);
  for (const { name, gitDir, base, edits } of parts) {
    for (const side of ['solution', 'tests'] as const) {
      if (edits[side].size === 0) continue;
      files.set(`${side}/${name}.patch`, await patchOf(gitDir, base.commit, edits[side], options.cacheDir));
    }
  }
  return { manifest, files, notes: plan.notes };
}

/** That of the solution, less any glue: a Ruby gem is in Ruby, though its change may be mostly to an extension in C. */
function languageOf({ head, solution, tests }: Pick<Part, 'head' | 'solution' | 'tests'>): string | undefined {
  const isPackaged = (file: string): boolean =>
    head.packages.some(({ ecosystem }) => ecosystem === languageFor(file)?.ecosystem?.name);
  const own = mainLanguage(solution);
  return own && (mainLanguage(solution.filter(isPackaged)) ?? mainLanguage(tests.filter(isPackaged)) ?? own);
}
