import path from 'node:path/posix';
import { captured, flagValues, type Protection, pathFrom } from '../shared/protection.ts';
import { makeRecipes, recipesRunBy } from './make.ts';

export const protection: Protection = {
  sharedFiles: [makeRecipes],
  loads(file, text) {
    const named = file.endsWith('.sh') ? captured(text, /^[ \t]*(?:\.|source) .{0,200}?([\w.-]{1,200}\.sh)\b/gm) : [];
    return named.map((name) => `/${path.basename(name)}`);
  },
  runners: /^(bats|shunit2|prove)( |$)/,
  interpreters: /^((ba|da|z|k)?sh|source|\.|perl|g?awk|sed|jq)$/,
  hooksOfCommand: (words, dir) =>
    /^(g?awk|sed|jq)$/.test(words[0] ?? '') ? flagValues(words, /^-f$/).map((file) => [pathFrom(dir, file)]) : [],
  scriptsOf: recipesRunBy,
};
