import { distinct } from '../../../common/collections.ts';
import { commandLine } from '../../../common/shell-words.ts';
import { looseJson, tableAt } from '../../shared/loose.ts';
import { writeText } from '../../shared/manifest-states.ts';
import { type Module, siblingsAtBase, textIn, withDependencies } from '../../shared/modules.ts';
import type { Dependency } from '../../shared/package.ts';
import { installSupervisor } from '../../shared/supervised.ts';
import { setupAsset } from '../../shared/toolchain.ts';
import { HOME } from './suites.ts';

/** They check or document the code, and no test needs them. */
const TOOLS =
  /^(phpstan|vimeo|psalm|squizlabs|slevomat|rector|infection|phpbench|phpmd|phan|roave|bamarni|ergebnis|dealerdirect|phpcompatibility|php-coveralls|satooshi|codeclimate|scrutinizer|php-parallel-lint|larastan)\/|cs-fixer|coding-standard|phpstan|^laravel\/pint$/;

/** Those after the change, and then those that it dropped. */
function dependenciesOf({ dependencies, before }: Module): Dependency[] {
  return distinct([...dependencies, ...(before?.dependencies ?? [])], ({ name }) => name);
}

const manifestOf = (module: Module, end: 'base' | 'head' = 'head') => looseJson(textIn(module, 'composer.json', end));

function lockedTimes(module: Module): Record<string, unknown> {
  const lock = looseJson(textIn(module, 'composer.lock'));
  const locked = [lock.packages, lock['packages-dev']].flat().map((each) => tableAt(each));
  return Object.fromEntries(locked.flatMap(({ name, time }) => (name && time ? [[name, time]] : [])));
}

function extensionsOf(module: Module): string[] {
  const names = ['require', 'require-dev'].flatMap((key) => Object.keys(tableAt(manifestOf(module), key)));
  return [...new Set(names.filter((name) => name.startsWith('ext-')))];
}

/** As install.php takes it. */
function described(module: Module, modules: readonly Module[]) {
  // A third party may depend on any of them, so all are linked, upstream first.
  const others = modules.filter((other) => other !== module && other.name);
  const replaced = [module, ...others].flatMap((each) => [
    each.name,
    each.before?.name ?? '',
    ...Object.keys(tableAt(manifestOf(each), 'replace')),
  ]);
  const needed = withDependencies([module], modules);
  const inherited = needed.flatMap(dependenciesOf).filter(({ scope }) => scope === 'runtime');
  const phpunit: Dependency = { name: 'phpunit/phpunit', constraint: '*', scope: 'development' };
  const wanted = distinct([...dependenciesOf(module), ...inherited, phpunit], ({ name }) => name).filter(
    ({ name, scope }) => !replaced.includes(name) && (scope === 'runtime' || !TOOLS.test(name)),
  );
  const isEssential = ({ name }: Dependency): boolean =>
    name === phpunit.name || inherited.some((each) => each.name === name);
  const asTable = (list: Dependency[]) => Object.fromEntries(list.map(({ name, constraint }) => [name, constraint]));
  return {
    dir: module.path,
    siblings: others.map((other) => ({ dir: other.path, needed: needed.includes(other) })),
    replaced: [...new Set(replaced.filter(Boolean))],
    provided: needed.flatMap((each) => Object.keys(tableAt(manifestOf(each), 'provide'))),
    essential: asTable(wanted.filter(isEssential)),
    optional: asTable(wanted.filter((each) => !isEssential(each))),
    extensions: extensionsOf(module),
    stability: manifestOf(module)['minimum-stability'] ?? 'stable',
    locked: lockedTimes(module),
    // The hidden tests need these whether or not a submission declares them.
    forTests: tableAt(manifestOf(module), 'autoload-dev'),
  };
}

export function setupScript(involved: readonly Module[], modules: readonly Module[], date: Date): string {
  const plan = { date: date.toISOString(), projects: involved.map((module) => described(module, modules)) };
  const write = (target: string, asset: string): string => writeText(`"${target}"`, setupAsset(asset));
  return [
    `tools="${HOME}" scratch=$(mktemp -d)\ntrap 'rm -rf "$scratch"' EXIT\nmkdir -p "$tools/bin"`,
    writeText('"$scratch/plan.json"', JSON.stringify(plan)),
    write('$scratch/install.php', 'php/install.php'),
    write('$scratch/dates.php', 'php/dates.php'),
    write('$scratch/debian.sh', 'shared/debian.sh'),
    write('$tools/link.php', 'php/link.php'),
    write('$tools/run-tests.php', 'php/run-tests.php'),
    installSupervisor('$tools/bin'),
    'php "$scratch/install.php" "$scratch/plan.json"',
  ].join('\n');
}

export function proofScript(involved: readonly Module[], modules: readonly Module[]): string {
  const proofs = involved.flatMap((module) =>
    siblingsAtBase(module, modules).map(({ path }) => `php "$downloads/prove.php" ${commandLine([module.path, path])}`),
  );
  return proofs.length > 0
    ? [writeText('"$downloads/prove.php"', setupAsset('php/prove.php')), ...proofs].join('\n')
    : '';
}
