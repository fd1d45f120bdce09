import { commandLine, quote } from '../../../../common/shell-words.ts';
import type { Suite } from '../../../../instance/manifest.ts';
import { type Plan, type RepoChange, TOOLS } from '../../../shared/ecosystem.ts';
import { inEveryState, writeText } from '../../../shared/manifest-states.ts';
import { type Module, siblingsAtBase, withDependencies } from '../../../shared/modules.ts';
import { installProgram, installSupervisor, supervised } from '../../../shared/supervised.ts';
import { setupAsset } from '../../../shared/toolchain.ts';
import { type Target, testDependencies } from '../suites.ts';
import { GRADLE_FILE, isGradleBuild } from './manifest.ts';
import { gradleFor } from './version.ts';

const HOME = `${TOOLS}/gradle`;
const STEPS = `. "${HOME}/steps.sh"`;
/** Gradle starts and compiles before the first test does. */
const LOAD_SECONDS = 900;

export const usesGradle = ({ head }: RepoChange): boolean => isGradleBuild(head.files);

/** A script may leave a project's name to its folder, and its group to a plugin. Its dependants give both. */
export function fullyNamed(module: Module, _index: number, modules: readonly Module[]): Module {
  const [group, stated] = module.name.split(':');
  if (group && stated) return module;
  const artifact = stated || module.repo.name;
  const asked = modules.flatMap(({ dependencies }) => dependencies).find(({ name }) => name.endsWith(`:${artifact}`));
  const name = !group && asked ? asked.name : `${group}:${artifact}`;
  return { ...module, name, before: module.before && { ...module.before, name } };
}

/** As init.gradle takes it. */
function described(module: Module, modules: readonly Module[]) {
  const ofRepo = modules.filter(({ repo }) => repo === module.repo);
  const above = withDependencies(ofRepo, modules).filter(({ repo }) => repo !== module.repo && usesGradle(repo));
  const isResolvable = (notation: string): boolean => !notation.includes('$');
  return {
    name: module.name,
    path: module.path,
    repository: module.repo.name,
    tool: usesGradle(module.repo) ? 'gradle' : 'maven',
    includes: [...new Set(above.map(({ repo }) => repo.name))],
    needs: withDependencies([module], modules).map(({ name }) => name),
    dependencies: module.dependencies
      .map(({ name, constraint, scope }) => ({ notation: `${name}:${constraint}`, forTests: scope === 'development' }))
      .filter(({ notation }) => isResolvable(notation)),
    forTests: testDependencies(module).filter((each) => isResolvable(each) && !each.endsWith(':')),
  };
}

/** The settings of the build that stands in for a repository's own. init.gradle configures its projects. */
function plainSettings(repo: RepoChange, modules: readonly Module[]): string {
  const text = (value: string): string => `'${value.replace(/['\\]/g, '\\$&')}'`;
  const projects = modules
    .filter((module) => module.repo === repo)
    .map((module) => {
      const name = text(`:${module.name.split(':')[1] || repo.name}`);
      const dir = `new File(settingsDir, ${text(`../../../../${module.path}`)}).canonicalFile`;
      return `include ${name}\nproject(${name}).projectDir = ${dir}\nproject(${name}).buildFileName = 'none.gradle'`;
    });
  return [`rootProject.name = ${text(`plain-${repo.name}`)}`, ...projects].join('\n');
}

function setupScript(own: readonly RepoChange[], built: readonly Module[], modules: readonly Module[]): string {
  const fetches = own.flatMap((repo) => {
    const paths = pathsIn(repo, built);
    return paths.length > 0 ? `  gradle_fetch "$1" ${commandLine([repo.name, ...paths])}` : [];
  });
  return [
    `tools="${HOME}"\nmkdir -p "$tools/bin" "$tools/home/init.d"\ncommand -v gradle >"$tools/real"`,
    // What is kept for later is filed under the address that it came from.
    `printf %s "$LOCKSTEP_MIRROR_MAVEN" >"$tools/mirror"`,
    writeText('"$tools/modules.json"', JSON.stringify(modules.map((module) => described(module, modules)))),
    writeText('"$tools/home/init.d/lockstep.gradle"', setupAsset('gradle/init.gradle')),
    writeText('"$tools/steps.sh"', setupAsset('gradle/steps.sh')),
    ...own.flatMap((repo) => {
      const dir = `"$tools/plain/"${quote(repo.name)}`;
      return [`mkdir -p ${dir}`, writeText(`${dir}/settings.gradle`, plainSettings(repo, modules))];
    }),
    installProgram('"$tools/bin/gradle"', 'gradle/gradle.sh'),
    installSupervisor('$tools/bin'),
    writeText('"$downloads/Lingering.java"', setupAsset('gradle/Lingering.java')),
    `hash -r\n${STEPS}\ngradle_agent "$downloads"`,
    `download() {\n${fetches.join('\n') || ':'}\n}`,
    inEveryState(own, (file) => GRADLE_FILE.test(file)),
  ].join('\n');
}

function pathsIn(repo: RepoChange, modules: readonly Module[]): string[] {
  return modules.flatMap((module) => (module.repo === repo ? module.path : []));
}

function suiteOf({ module, classes }: Target): Suite {
  const names = classes.map((file) => file.replace(/\.java$/, '')).join('\n');
  const test = commandLine(['sh', '-c', `${STEPS} && gradle_test "$@"`, 'sh', module.repo.name, module.path, names]);
  const limit = `export LOCKSTEP_LOAD_SECONDS="\${LOCKSTEP_LOAD_SECONDS:-${LOAD_SECONDS}}"`;
  return { name: module.path, dir: module.repo.name, run: `${limit}\n${supervised('', test)}\n`, format: 'junit' };
}

/** `targets` are the changed modules of `own`, and `modules` those of every repository, whatever builds it. */
export function gradlePlan(
  own: readonly RepoChange[],
  targets: readonly Target[],
  modules: readonly Module[],
  date: Date,
): Plan {
  const changed = targets.map(({ module }) => module);
  const { image, toolchain } = gradleFor(own, date);
  const tested = targets.filter(({ classes }) => classes.length > 0);
  // Each start of Gradle is slow, and a suite compiles what it needs.
  const compiled = withDependencies(
    tested.map(({ module }) => module),
    modules,
  );
  const uncompiled = changed.filter((module) => !compiled.includes(module));
  const build = (repo: RepoChange): string => {
    const paths = pathsIn(repo, uncompiled);
    return paths.length > 0 ? `${STEPS}\n${commandLine(['gradle_in', repo.name, 'classes', ...paths])}` : '';
  };
  const proofs = changed.flatMap((module) =>
    siblingsAtBase(module, modules).map((sibling) => commandLine(['gradle_prove', module.path, sibling.path])),
  );
  return {
    image,
    toolchains: [toolchain],
    env: {},
    path: [`${HOME}/bin`],
    setup: setupScript(own, withDependencies(changed, modules), modules),
    linkProof: proofs.length > 0 ? [STEPS, ...proofs].join('\n') : '',
    builds: Object.fromEntries(own.map((repo) => [repo.name, build(repo)])),
    suites: tested.map(suiteOf),
  };
}
