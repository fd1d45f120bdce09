import path from 'node:path/posix';
import { commandLine, quote } from '../../../common/shell-words.ts';
import type { Suite } from '../../../instance/manifest.ts';
import { type RepoChange, TOOLS } from '../../shared/ecosystem.ts';
import { inEveryState, writeText } from '../../shared/manifest-states.ts';
import { type Module, siblingsAtBase, textIn, withDependencies } from '../../shared/modules.ts';
import { setupAsset } from '../../shared/toolchain.ts';
import { mavenManifests } from './manifest.ts';
import { type Target, TEST_SOURCE, testDependencies } from './suites.ts';

export const HOME = `${TOOLS}/maven`;
const STEPS = `. "${HOME}/steps.sh"`;

/** The outermost project that builds the module as one of its own, whatever the profile. */
function aggregatorOf(module: Module, modules: readonly Module[]): Module {
  const lists = (other: Module): boolean => {
    const pom = textIn(other, 'pom.xml').replace(/<!--.*?-->|<profiles>.*<\/profiles>/gs, '');
    const listed = [...pom.matchAll(/<module>\s*(.*?)\/?\s*<\/module>/g)];
    return listed.some(([, dir = '']) => path.join(other.path, dir) === module.path);
  };
  const above = modules.find((other) => module.path.startsWith(`${other.path}/`) && lists(other));
  return above ? aggregatorOf(above, modules) : module;
}

export function buildScript(repo: RepoChange, changed: readonly Module[], modules: readonly Module[]): string {
  const built = withDependencies(changed, modules).filter((module) => module.repo === repo);
  const watched = new Set(withDependencies(built, modules).map((module) => module.repo.name));
  const steps = [...new Set(built.map((module) => aggregatorOf(module, modules)))].map((root) => {
    const inside = built.filter((module) => aggregatorOf(module, modules) === root);
    const folders = inside.map((module) => path.relative(root.path, module.path) || '.');
    return `${commandLine(['maven_build', root.path, folders.join(','), ...watched])} || failed=1`;
  });
  return steps.length > 0 ? [STEPS, 'failed=0', ...steps, '[ $failed = 0 ]'].join('\n') : '';
}

function exportDependencies(module: Module): string {
  return `export LOCKSTEP_MAVEN_DEPENDENCIES=${quote(testDependencies(module).join('\n'))}`;
}

interface Setup {
  own: readonly RepoChange[];
  modules: readonly Module[];
  changed: readonly Module[];
  builds: Record<string, string>;
}

export function setupScript({ own, modules, changed, builds }: Setup): string {
  const links = modules.flatMap((module) =>
    [module, module.before ?? module].map(({ name }) => `${name} ${module.before?.version ?? '0'} ${module.path}`),
  );
  const fetches = changed.map(
    (module) => `  (${exportDependencies(module)} && maven_fetch "$1" ${quote(module.path)})`,
  );
  const warm = Object.entries(builds).filter(([, script]) => script !== '');
  return [
    `tools="${HOME}" sources="$downloads/maven"\nmkdir -p "$tools/bin" "$sources"\ncommand -v mvn >"$tools/real"`,
    writeText('"$tools/modules"', [...new Set(links)].join('\n')),
    writeText('"$tools/steps.sh"', setupAsset('maven/steps.sh')),
    writeText('"$tools/bin/mvn"', setupAsset('maven/mvn.sh')),
    'chmod +x "$tools/bin/mvn" && hash -r',
    ...['Extension.java', 'Links.java', 'Watchdog.java'].map((name) =>
      writeText(`"$sources/${name}"`, setupAsset(`maven/${name}`)),
    ),
    setupAsset('maven/setup.sh'),
    ...warm.map(([name, script]) => `(\n${script}\n) || warn ${quote(`${name} does not compile before the change`)}`),
    `download() {\n${fetches.join('\n') || ':'}\n}`,
    inEveryState(own, (file) => file.endsWith('pom.xml') && mavenManifests.isManifest(file)),
    // With these, Maven refuses a file that came from a repository of which it is not told again.
    'find "$tools" -name _remote.repositories -exec rm {} +',
  ].join('\n');
}

/** Setup's last probe leaves the class path that Surefire was given. */
export function proofScript(changed: readonly Module[], modules: readonly Module[]): string {
  const hasClasses = (module: Module): boolean => !/<packaging>\s*pom\s*</.test(textIn(module, 'pom.xml', 'base'));
  const proofs = changed.filter(hasClasses).flatMap((module) =>
    siblingsAtBase(module, modules)
      .filter(hasClasses)
      .map((sibling) => commandLine(['maven_prove', module.path, sibling.path])),
  );
  return proofs.length > 0 ? [STEPS, ...proofs].join('\n') : '';
}

export function suiteOf({ module, files }: Target, modules: readonly Module[]): Suite {
  // As Surefire takes them.
  const classes = files.map((file) => file.replace(TEST_SOURCE, '$1.java'));
  const asked = textIn(module, 'pom.xml')
    .split('<dependency>')
    .filter((entry) => /<type>test-jar<|<classifier>tests</.test(entry.split('</dependency>')[0] ?? ''));
  const sharing = modules.filter(({ name }) => asked.some((entry) => entry.includes(`>${name.split(':')[1]}<`)));
  const script = [
    STEPS,
    ...sharing.map((other) => commandLine(['maven_share_tests', other.path])),
    exportDependencies(module),
    `maven_test ${quote(module.path)} ${quote(classes.join('\n'))}`,
  ];
  // The module's own folder may be one that the change creates.
  return { name: module.path, dir: module.repo.name, run: `${script.join('\n')}\n`, format: 'junit' };
}
