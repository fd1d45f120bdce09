import { tableAt, textsOf } from '../../shared/loose.ts';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';
import { manifestOf, testTargetsIn } from './crates.ts';
import type { TestTarget } from './suites.ts';

/** Features that need another compiler, platform or flag, or that take something away. */
const UNUSUAL =
  /^_|nightly|unstable|simd|bench|docs?(rs)?$|^doc|ffi|asm|no[-_]?std|wasm|extension-module|vendored|fips|rustc|deprecated|^(default|core|compiler_builtins)$/;

/**
 * Ways to compile the tests, best first: features, and after a minus, development dependencies to leave out.
 * Setup takes the first that works before the change.
 */
export function choicesFor(crate: Module, targets: readonly TestTarget[]): string[] {
  const unused = unusedDependencies(crate, targets).map((name) => `-${name}`);
  const features = featureChoices(
    crate,
    targets.map(({ name }) => name),
  );
  return [...new Set(features.flatMap((each) => [[...each, ...unused].join(' '), each.join(' ')]))];
}

/** Cargo compiles them all for any test, even one that only a benchmark uses and that needs a nightly compiler. */
function unusedDependencies(crate: Module, targets: readonly TestTarget[]): string[] {
  const files = filesIn(crate, crate.repo.head.files).filter((file) => file.endsWith('.rs'));
  const isSource = (file: string): boolean => !/^(tests|benches|examples)\//.test(file);
  const compiled = new Set([...files.filter(isSource), ...targets.map(({ file }) => file)]);
  for (const file of compiled) {
    if (isSource(file)) continue;
    // A path to a `mod.rs` stands for its folder, not for every file of that name.
    const declared = [...textIn(crate, file).matchAll(/\bmod\s+(\w+)\s*;|([\w-]+)(?:\/mod)?\.rs"|\b(automod)::/g)];
    const names = declared.map(([, module, included, automatic]) => module ?? included ?? (automatic && 'tests'));
    for (const other of files)
      if (
        other
          .slice(0, -3)
          .split('/')
          .some((part) => names.includes(part))
      )
        compiled.add(other);
  }
  const manifest = manifestOf(crate);
  const textOfAll = (paths: Iterable<string>): string => [...paths].map((file) => textIn(crate, file)).join('\n');
  const needed = `${textOfAll(compiled)} ${JSON.stringify([manifest.features, manifest.dependencies])}`.replaceAll(
    '-',
    '_',
  );
  // Its use elsewhere shows that code calls it by this name.
  const elsewhere = textOfAll(files.filter((file) => !compiled.has(file)));
  return Object.keys(tableAt(manifest, 'dev-dependencies')).filter((name) => {
    const identifier = name.replaceAll('-', '_');
    return elsewhere.includes(identifier) && !needed.includes(identifier);
  });
}

function featureChoices(crate: Module, targets: readonly string[]): string[][] {
  const manifest = manifestOf(crate);
  const optional = Object.entries(tableAt(manifest, 'dependencies')).filter(([, value]) => tableAt(value).optional);
  const declared = tableAt(manifest, 'features');
  const hidden = Object.values(declared).flatMap(textsOf);
  const implied = optional.map(([name]) => name).filter((name) => !hidden.includes(`dep:${name}`));
  const usual = [...Object.keys(declared), ...implied].filter((name) => !UNUSUAL.test(name));
  const required = testTargetsIn(manifest)
    .filter(({ name }) => targets.includes(String(name)))
    .flatMap((target) => textsOf(target['required-features']));
  const docs = tableAt(manifest, 'package', 'metadata', 'docs', 'rs');
  const documented = usual.filter((name) => docs['all-features'] || textsOf(docs.features).includes(name));
  const gating = usual.filter((name) => name === 'full' || gatesChange(crate, name));
  const choices = [
    [...required, ...gating, ...documented],
    [...required, ...gating],
    required,
    [...required, ...usual],
  ];
  return [...new Map(choices.map((choice) => [...new Set(choice)].sort()).map((set) => [set.join(), set])).values()];
}

/** Whether a changed test is behind the feature, or a changed line or the name of a changed module mentions it. */
function gatesChange(crate: Module, feature: string): boolean {
  const isGate = (line: string): boolean =>
    /\bcfg!?\(/.test(line) &&
    line
      .replace(/not\([^()]*\)/g, '')
      .replaceAll(' ', '')
      .includes(`feature="${feature}"`);
  const changed = (files: readonly string[]): string[] => filesIn(crate, files).filter((file) => file.endsWith('.rs'));
  const inSource = (file: string): boolean => {
    const before = new Set(textIn(crate, file, 'base').split('\n'));
    const isNamed = file.replace(/\.rs$/, '').split('/').includes(feature.replaceAll('-', '_'));
    return (
      isNamed ||
      textIn(crate, file)
        .split('\n')
        .some((line) => !before.has(line) && isGate(line))
    );
  };
  const inTest = (file: string): boolean => textIn(crate, file).split('\n').some(isGate);
  // One that chooses between two behaviours stays as it is by default.
  const isSwitch = changed([...crate.repo.solution, ...crate.repo.tests]).some((file) =>
    textIn(crate, file).replaceAll(' ', '').includes(`cfg(not(feature="${feature}"))`),
  );
  if (isSwitch) return false;
  return changed(crate.repo.tests).some(inTest) || changed(crate.repo.solution).some(inSource);
}
