import { captured, flagValues, type Protection, pathFrom } from '../shared/protection.ts';

export const protection: Protection = {
  loads(file, text) {
    if (!file.endsWith('.go')) return [];
    const imports = captured(text, /^import (\([^)]{0,20000}|.*)/gm).join('\n');
    return captured(imports, /"[^"\n]+(\/[^"/\n]+)"/g).map((folder) => `${folder}/`);
  },
  forTests: /^(import)?\s*"testing"$/m,
  runners: /^(go test|gotestsum|ginkgo)( |$)/,
  hooksOfCommand: (words, dir) => flagValues(words, /^--?(tool)?exec$/).map((program) => [pathFrom(dir, program)]),
};
