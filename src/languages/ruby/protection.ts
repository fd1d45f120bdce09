import path from 'node:path/posix';
import { type Choices, captured, flagValues, type Protection, pathFrom } from '../shared/protection.ts';

function hooksOfCommand(words: readonly string[], dir: string): Choices[] {
  const names = [...flagValues(words, /^(-r|--require|-O|--options)$/), ...captured(words.join('\n'), /^-r(.+)/gm)];
  const stems = (name: string): string[] => ['.', 'lib', 'spec'].map((root) => pathFrom(`${dir}/${root}`, name));
  return names.map((name) => stems(name).flatMap((stem) => [stem, `${stem}.rb`]));
}

export const protection: Protection = {
  // Minitest loads every such file on the load path.
  standsIn: (file) =>
    /(^|\/)minitest\/[^/]+_plugin\.rb$|^(lib\/)?(rspec(\/core)?|minitest(\/autorun)?)\.rb$/.test(file),
  loads(file, text) {
    if (!file.endsWith('.rb')) return [];
    return [...text.matchAll(/\b(?:require(_relative)?|autoload[ (]:\w+,)[ (]+['"]([^'"\n]+?)(?:\.rb)?['"]/g)].map(
      ([, relative, name]) => (relative ? path.join(file, '..', `${name}.rb`) : `/${name}.rb`),
    );
  },
  runners: /^(rspec|(rake|rails) (test|spec)\S*)( |$)/,
  interpreters: /^ruby$/,
  hooksOfCommand,
  hooksOfConfig: (file, text) =>
    /\/\.rspec[^/]*$/.test(file) ? hooksOfCommand(text.split(/\s+/), path.dirname(file)) : [],
};
