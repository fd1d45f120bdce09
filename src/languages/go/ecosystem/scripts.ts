import { commandLine, quote, quoteExpanding } from '../../../common/shell-words.ts';
import { programsDir, type RepoChange, TOOLS } from '../../shared/ecosystem.ts';
import { inEveryState, writeText } from '../../shared/manifest-states.ts';
import { filesIn, type Module, siblingsAtBase, withDependencies } from '../../shared/modules.ts';
import { setupAsset } from '../../shared/toolchain.ts';
import { importsIn, isGoSource, isGoTest, packageOf, provides, sourcesOf } from './source.ts';
import type { Run } from './suites.ts';
import { declarations, lacksManifest, pinning, vendoredLinks } from './undeclared.ts';

export const HOME = `${TOOLS}/go`;

/** A module that is built and tested. */
export interface Target {
  module: Module;
  runs: Run[];
  /** As `testRequirements` gives them. */
  required: string[];
  /** Main packages to put on $PATH. */
  programs: string[];
}

export function setupScript(
  own: readonly RepoChange[],
  targets: readonly Target[],
  modules: readonly Module[],
  date: Date,
): string {
  const links = new Map([...vendoredLinks(modules), ...linksOf(modules)]);
  const isThirdParty = (name: string): boolean =>
    /^[^/.]+\./.test(name) && ![...links.keys()].some((sibling) => provides(sibling, name));
  // The source is the base's in every state, so what the change imports has to be named.
  const wantedBy = (module: Module): string[] => {
    const imported = withDependencies([module], modules).flatMap((each) =>
      lacksManifest(module) ? importsOfChange(each) : importsOfWhole(each, each === module),
    );
    return [...new Set(imported)].filter(isThirdParty);
  };
  const pins = targets
    .filter(({ module }) => lacksManifest(module))
    .map((target) => pinning(target.module, modules, date, [...usedBy(target), ...wantedBy(target.module)]));
  const undeclared = declarations(modules);
  const steps = targets.map((target) => {
    const { module, required } = target;
    const place = [module.path, required.join(' ')];
    // Without a go.mod only what is built and tested has been given versions.
    const own = lacksManifest(module) ? '' : './...';
    return [
      `  go_fetch "$1" ${commandLine([...place, own, ...wantedBy(module)])}`,
      `  go_warm "$1" ${commandLine([...place, ...usedBy(target)])}`,
    ].join('\n');
  });
  return [
    `mkdir -p "${HOME}/bin"\ncommand -v go >"${HOME}/real"`,
    writeText(`"${HOME}/bin/go"`, setupAsset('go/go.sh')),
    `chmod +x "${HOME}/bin/go" && hash -r`,
    writeText(`"${HOME}/modules"`, [...links].map(([name, dir]) => `${name} ${dir}`).join('\n')),
    writeText('"$downloads/run-tests.go"', setupAsset('go/run-tests.go')),
    `(cd "$downloads" && go build -o "${HOME}/bin/lockstep-go-test" run-tests.go)`,
    setupAsset('go/setup.sh'),
    ...(undeclared.length > 0 ? [setupAsset('go/undeclared.sh'), ...undeclared, ...pins] : []),
    `download() {\n${steps.join('\n') || ':'}\n}`,
    inEveryState(own, (file) => /(^|\/)go\.mod$/.test(file)),
  ].join('\n');
}

function importsOfChange(module: Module): string[] {
  return importsIn(module, filesIn(module, [...module.repo.solution, ...module.repo.tests]).filter(isGoSource));
}

function importsOfWhole(module: Module, withTests: boolean): string[] {
  return (['base', 'head'] as const).flatMap((end) => {
    const files = sourcesOf(module, end).filter((file) => withTests || !isGoTest(file));
    return importsIn(module, files, end);
  });
}

function usedBy({ module, runs, programs }: Target): string[] {
  return [...new Set([...runs.map((run) => run.package), ...programs, ...builtPackages(module)])];
}

function changedCode(module: Module): string[] {
  return filesIn(module, module.repo.solution).filter((file) => isGoSource(file) && !isGoTest(file));
}

/** Only what the change touches: another package may need a system library that is not here. */
function builtPackages(module: Module): string[] {
  return [...new Set(changedCode(module).map(packageOf))];
}

export function proofScript(changed: readonly Module[], modules: readonly Module[]): string {
  const proofs = changed.flatMap((module) =>
    siblingsAtBase(module, modules).map(({ before, path }) =>
      commandLine(['go_prove', module.path, before?.name ?? '', path]),
    ),
  );
  return [setupAsset('go/prove.sh'), 'go_seal', ...proofs].join('\n');
}

export function buildScript(repo: RepoChange, all: readonly Target[]): string {
  const targets = all.filter(({ module }) => module.repo === repo);
  const bin = quoteExpanding(`${programsDir(repo)}/`);
  const steps = targets.flatMap(({ module, programs }) => {
    const compile = (output: string, packages: readonly string[]): string[] =>
      packages.length > 0 ? [`compile ${quote(module.path)} ${output} ${commandLine(packages)}`] : [];
    return [...compile('/dev/null', builtPackages(module)), ...compile(bin, programs)];
  });
  if (steps.length === 0) return '';
  const clean = targets.some(({ programs }) => programs.length > 0) ? [`rm -rf ${bin}`] : [];
  return [setupAsset('go/compile.sh'), ...clean, ...steps, '[ $failed = 0 ]'].join('\n');
}

/** The folder of each module path, under its old name too: a change can move a module to its next major version. */
export function linksOf(modules: readonly Module[]): Map<string, string> {
  const pairs = modules.flatMap(({ name, before, path }) =>
    [name, before?.name ?? name].map((each) => [each, path] as const),
  );
  // Of two with one name, the one nearer the root wins.
  return new Map(pairs.reverse());
}
