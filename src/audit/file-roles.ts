import { isRunnerHook, isTestPath } from '../analysis/file-roles.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const GENERATED = anyOf(
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(work\.)?sum|[^/]*\.lock)$/,
  /\.(min\.[cm]?js|min\.css|map)$/,
);
const PROSE = anyOf(
  /\.(md|mdx|markdown|rst|adoc|1)$/,
  /(^|\/)(readme|change(s|log)|history|news|licen[cs]e|copying|notice|authors|contributing|codeowners|todo|version)(\.txt)?$/,
  /(^|\/)(docs?|documentation|changelog\.d|newsfragments)\/|^((packages|crates)\/[^/]+\/)?(examples?|samples?|bench(es|marks?)?|website)\//,
  /\.(example|sample)$/,
);
/** The environment is built before any patch, so a change to these has nothing to act on. */
const MANIFEST = anyOf(
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|MANIFEST\.in|Pipfile|Gemfile|[^/]*\.gemspec)$/,
  /(^|\/)(requirements[^/]*\.(txt|in)|requirements\/[^/]*|go\.(mod|work)|Cargo\.toml|pom\.xml|[^/]*\.gradle(\.kts)?)$/,
);
const TOOLING = anyOf(
  /(^|\/)\.(?!env$)[^/]+(\/|$)/,
  /(^|\/)([jt]sconfig[^/]*\.json|(eslint|prettier)\.config\.\w+|biome\.jsonc?|py\.typed)$/,
  /\.(d\.[cm]?ts|test-d\.ts|tst\.ts|pyi)$/,
);

export function isGenerated(file: string): boolean {
  return GENERATED.test(file);
}

/** Whether a change to this file can be behaviour that a test ought to notice. */
export function holdsBehaviour(file: string): boolean {
  return (
    ![GENERATED, PROSE, MANIFEST, TOOLING].some((role) => role.test(file)) && !isTestPath(file) && !isRunnerHook(file)
  );
}
