import { tableAt, textsOf } from '../loose.ts';
import { filesIn, type Module, textIn } from '../modules.ts';
import { manifestOf, testTargetsIn } from './crates.ts';

/** Features that need another compiler, platform or flag, or that take something away. */
const UNUSUAL =
  /^_|nightly|unstable|simd|bench|docs?(rs)?$|^doc|ffi|asm|no[-_]?std|wasm|extension-module|vendored|fips|rustc|deprecated|^(default|core|compiler_builtins)$/;

/** Sets of features to test with, best first. Setup takes the first that compiles before the change. */
export function featureChoices(crate: Module, targets: readonly string[]): string[][] {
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
  return changed(crate.repo.tests).some(inTest) || changed(crate.repo.solution).some(inSource);
}
