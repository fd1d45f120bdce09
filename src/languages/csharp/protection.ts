import { classNames, flagValues, type Protection, pathFrom } from '../shared/protection.ts';

export const protection: Protection = {
  loads: (file, text) => (file.endsWith('.cs') ? classNames(text).map((name) => `/${name}.cs`) : []),
  runners: /^dotnet (vs)?test( |$)/,
  compilers: /^(csc|mcs)$/,
  hooksOfCommand: (words, dir) => flagValues(words, /^(-s|--settings)$/).map((file) => [pathFrom(dir, file)]),
};
