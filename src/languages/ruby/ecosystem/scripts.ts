import path from 'node:path/posix';
import { commandLine, quote } from '../../../common/shell-words.ts';
import { mentions } from '../../../common/text.ts';
import type { RepoChange } from '../../shared/ecosystem.ts';
import { inEveryState, writeText } from '../../shared/manifest-states.ts';
import { filesIn, type Module, withDependencies } from '../../shared/modules.ts';
import { installProgram, installSupervisor } from '../../shared/supervised.ts';
import { setupAsset } from '../../shared/toolchain.ts';
import { gemManifests } from './manifest.ts';
import { HOME, loadedByTests, runnersOf } from './suites.ts';

/** A folder with gems or a Gemfile, and the test files that are run there. */
export interface Project {
  module: Module;
  /** One folder can hold several. */
  gems: Module[];
  files: string[];
  /** Whether the change touches it, or its tests are run. */
  isInvolved: boolean;
}

/** As install.rb takes it. `written` stands in where the manifests cannot be evaluated. */
function described({ module, gems, files, isInvolved }: Project) {
  const written = {
    own: gems.flatMap(({ name, version = '0' }) => (name ? { name, version, paths: ['lib'] } : [])),
    gems: gems.flatMap(({ dependencies }) =>
      dependencies.map(({ name, scope }) => ({ name, requirements: [], needed: scope === 'runtime' })),
    ),
  };
  const runners = runnersOf(module, files);
  const loaded = loadedByTests(module);
  const { head } = module.repo;
  const rescuing = head.files
    .map((file) => (file.endsWith('.rb') && head.text(file)) || '')
    .filter((text) => text.includes('LoadError'));
  // Code that can do without a file must not be told that it is there.
  const demanded = loaded.filter((name) => !rescuing.some((text) => mentions(text, name.split('/')[0] ?? name)));
  return { dir: module.path, tested: isInvolved, runners, loaded, demanded, written };
}

/** The files that one repository's patch adds and another's names, from $WORKSPACE and without `.rb`. */
function sharedFiles(own: readonly RepoChange[]): string[] {
  return own.flatMap((repo) => {
    const added = repo.solution.filter((file) => file.endsWith('.rb') && !repo.base.files.includes(file));
    const isNewlyNamed = (stem: string, { solution, base, head }: RepoChange): boolean =>
      solution.some((file) => mentions(head.text(file) ?? '', stem) && !mentions(base.text(file) ?? '', stem));
    return added
      .filter((file) => own.some((other) => other !== repo && isNewlyNamed(path.basename(file, '.rb'), other)))
      .map((file) => path.join(repo.name, file.slice(0, -'.rb'.length)));
  });
}

export function setupScript(
  own: readonly RepoChange[],
  projects: readonly Project[],
  date: Date,
  builds: Record<string, string>,
): string {
  const plan = { date: date.toISOString(), projects: projects.map(described), shared: sharedFiles(own) };
  const compiled = Object.entries(builds).filter(([, script]) => script !== '');
  const write = (target: string, asset: string): string => writeText(`"${target}"`, setupAsset(asset));
  const evaluations = projects.map(({ module }, index) => `  declared "$1" ${index} ${quote(module.path)}`);
  return [
    `tools="${HOME}" scratch=$(mktemp -d)\ntrap 'rm -rf "$scratch"' EXIT`,
    'mkdir -p "$tools/bin" "$tools/lib/bundler" "$scratch/declared/head" "$scratch/declared/base"',
    `ruby=$(ruby -e 'print RbConfig.ruby') && echo "$ruby" >"$tools/real"`,
    writeText('"$scratch/plan.json"', JSON.stringify(plan)),
    write('$scratch/declared.rb', 'ruby/declared.rb'),
    write('$scratch/install.rb', 'ruby/install.rb'),
    write('$scratch/debian.sh', 'shared/debian.sh'),
    write('$tools/run-tests.rb', 'ruby/run-tests.rb'),
    write('$tools/lib/lockstep_link.rb', 'ruby/link.rb'),
    write('$tools/lib/bundler.rb', 'ruby/bundler.rb'),
    `for part in setup gem_tasks gem_helper; do echo "require 'bundler'; Bundler.setup" >"$tools/lib/bundler/$part.rb"; done`,
    installProgram('"$tools/bin/ruby"', 'ruby/commands.sh'),
    'for name in bundle rspec rake; do cp "$tools/bin/ruby" "$tools/bin/$name"; done',
    installSupervisor('$tools/bin'),
    'declared() { [ "$1" = mixed ] || [ ! -d "$3" ] || "$ruby" "$scratch/declared.rb" "$3" >"$scratch/declared/$1/$2" || :; }',
    `download() {\n${evaluations.join('\n')}\n}`,
    inEveryState(own, gemManifests.isManifest),
    '"$ruby" "$scratch/install.rb" "$scratch/plan.json"',
    'hash -r',
    ...compiled.map(
      ([name, script]) => `(\n${script}\n) || warn ${quote(`${name} does not compile before the change`)}`,
    ),
  ].join('\n');
}

export function proofScript(projects: readonly Project[], modules: readonly Module[]): string {
  const proofs = projects.flatMap(({ module, gems, files }) => {
    const checkouts = withDependencies(gems, modules).filter(({ name, before }) => name && before);
    const paths = [...new Set(checkouts.map((each) => each.path))];
    if (files.length === 0 || paths.length === 0) return [];
    return `LOCKSTEP_RUBY_PROJECT=${quote(module.path)} ruby "$downloads/prove.rb" ${commandLine(paths)}`;
  });
  return ['hash -r', writeText('"$downloads/prove.rb"', setupAsset('ruby/prove.rb')), ...proofs].join('\n');
}

/** At either end of the change, relative to the module. */
export function extensionsOf(module: Module): string[] {
  const files = filesIn(module, [...new Set([...module.repo.base.files, ...module.repo.head.files])]);
  return files.filter((file) => /^(ext\/(?!.*\b(vendor|test|spec)\/)(.+\/)?)?extconf\.rb$/.test(file));
}

export function buildScript(built: readonly Module[]): string {
  const steps = built.flatMap((module) =>
    extensionsOf(module).map((file) => {
      const paths = ['lib', file].map((each) => path.join(module.path, each));
      return `compile_extension ${commandLine(paths)} || failed=1`;
    }),
  );
  if (steps.length === 0) return '';
  return [setupAsset('ruby/compile.sh'), 'failed=0', ...new Set(steps), '[ $failed = 0 ]'].join('\n');
}
