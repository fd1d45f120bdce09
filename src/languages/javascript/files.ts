import { type FileRules, testPathsOf } from '../shared/file-rules.ts';

export const files: FileRules = {
  test: [
    /(^|\/)(__tests__|__mocks__|__snapshots__|tap-snapshots|test-d)\//,
    /(^|\/)([^/]*\.(test|spec|test-d|tst)|test)\.[cm]?[jt]sx?$/,
  ],
  vendored: [/(^|\/)node_modules\//],
  'runner-hook': [
    /(^|\/)\.(mocharc(\.\w+)?|taprc|labrc\.c?js|nycrc(\.\w+)?|c8rc(\.json)?|borp\.ya?ml)$/,
    /(^|\/)(jest|vitest|ava|nyc)\.(config|setup|workspace)\.\w+$/,
    'mocha.opts',
  ],
  lock: ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock'],
  manifest: ['package.json', 'pnpm-workspace.yaml'],
  generated: [/\.min\.[cm]?js$/],
  tooling: ['tsconfig*.json', 'jsconfig*.json', 'eslint.config.*', 'prettier.config.*', 'biome.json', 'biome.jsonc'],
  'build-script': [/\.config\.[cm]?[jt]s$/, /^(gulpfile|Gruntfile)\.\w+$/],
  declaration: [/\.d\.[cm]?ts$/],
};

export const isTestPath = testPathsOf(files);
