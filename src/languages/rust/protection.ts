import path from 'node:path/posix';
import { captured, type Protection, type SharedFile } from '../shared/protection.ts';
import { settingsIn, TOML_FORMAT } from '../shared/runner-settings.ts';
import { graftRustTests, rustTestsIn, withOriginalRustTests, withoutRustTests } from './inline-tests.ts';

const SOURCE = /(^|\/)src\/.*\.rs$/;

const testsInSource: SharedFile = {
  path: SOURCE,
  restore({ base, reference, submitted }) {
    const tests = rustTestsIn(base);
    if (rustTestsIn(submitted) === tests || rustTestsIn(reference) !== tests) return undefined;
    const text = withOriginalRustTests(submitted, base);
    return { text: base && text.trim() === base.trim() ? base : text, parts: ['tests'] };
  },
};

export const protection: Protection = {
  toolOutput: ['/target/'],
  sharedFiles: [
    settingsIn(/(^|\/)Cargo\.toml$/, TOML_FORMAT, [['lib', 'harness'], ['lib', 'test'], ['test']]),
    testsInSource,
  ],
  inlineTests: { mayHold: (file) => SOURCE.test(file), without: withoutRustTests, graft: graftRustTests },
  loads(file, text) {
    if (!file.endsWith('.rs')) return [];
    // A crate's root and a mod.rs have their modules beside them, and any other file in a folder of its name.
    const dirs = [path.dirname(file), file.slice(0, -'.rs'.length)];
    const stems = captured(text, /\bmod (?:r#)?(\w+) ?;/g).flatMap((name) => dirs.map((dir) => `${dir}/${name}`));
    return stems.flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]);
  },
  runners: /^cargo (\+\S+ )?(test|nextest)( |$)/,
  compilers: /^rustc$/,
};
