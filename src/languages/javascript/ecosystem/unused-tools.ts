import { stepsOf } from './scripts.ts';
import { dependenciesOf, runtimeDependenciesOf, type Unit } from './units.ts';

const TOOLS = [
  // Linters, formatters and type tests.
  /eslint|stylelint|markdownlint|commitlint|prettier|^(tslint|jshint|xo|snazzy|knip|(neo|semi|ts-)?standard)$/,
  /^(tsd|tstyche|dtslint|type-coverage|publint|remark-cli|hallmark|npm-license)$|^remark-preset-|^@(arethetypeswrong|biomejs|trunkio)\//,
  // Browsers.
  /karma|puppeteer|playwright|cypress|wdio|webdriver|phantomjs|^airtap|^(zuul|browserify|electron|chromedriver|geckodriver)$/,
  // Hooks, releases, documentation and benchmarks.
  /^(husky|pre-commit|yorkie|lint-staged|coveralls|codecov|np|release-it|lerna|standard-version)$|semantic-release|^@changesets\//,
  /^(typedoc|jsdoc|documentation|vuepress|vitepress|autocannon|size-limit)$|^@(docusaurus|size-limit)\//,
  // Licence checks, watchers and profilers.
  /^(license-checker|licensee|dependency-check|nodemon|branch-comparer|clinic|0x)$/,
];
const COVERAGE = /^(nyc|c8|istanbul)$/;

/**
 * Development tools that `texts` (the tests, what they load, and the build) never name.
 * They are most of a typical installation, and most of what fails in one.
 */
export function unusedTools(unit: Unit, texts: readonly string[]): string[] {
  const runtime = runtimeDependenciesOf(unit);
  const isNamed = (name: string): boolean => {
    // A linter's tests name a plug-in without its prefix.
    const forms = [name, name.replace(/\/?eslint-(plugin|config)-?/, '')];
    const quoted = forms.flatMap((form) => [`'${form}'`, `"${form}"`, `'${form}/`, `"${form}/`, `\`${form}\``]);
    return texts.some((text) => quoted.some((each) => text.includes(each)));
  };
  const unnamed = [...dependenciesOf(unit).keys()].filter(
    (name) => !runtime.has(name) && !name.startsWith('@types/') && !isNamed(name),
  );
  const tools = unnamed.filter((name) => TOOLS.some((pattern) => pattern.test(name)));
  // Suites measure no coverage, but an agent may try `npm test`, which gets to its tests unless it starts with one of those tools.
  const steps = stepsOf(unit.manifest, 'test').map(({ words }) => words);
  const needed = steps[0]?.some((word) => tools.includes(word)) ? [] : steps.flat();
  return [...tools, ...unnamed.filter((name) => COVERAGE.test(name) && !needed.includes(name))];
}
