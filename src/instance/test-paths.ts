const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|tap-snapshots|test-d|testdata)\/|^(specs?|testing)\//;
const TEST_FILE = /(^|\/)(test_[^/]*\.py|[^/]*_test\.(py|go)|([^/]*\.(test|spec|test-d|tst)|test)\.[cm]?[jt]sx?)$/;
const RUNNER_HOOK = new RegExp(
  `(^|/)(${[
    String.raw`(conftest|sitecustomize|usercustomize)\.py`,
    String.raw`\.?pytest\.(ini|toml)`,
    String.raw`tox\.ini`,
    String.raw`[^/]*\.pth`,
    String.raw`\.mocharc(\.\w+)?`,
    String.raw`mocha\.opts`,
    String.raw`\.(taprc|labrc\.c?js|nycrc(\.\w+)?|c8rc(\.json)?)`,
    String.raw`\.borp\.ya?ml`,
    String.raw`(jest|vitest|ava|nyc)\.(config|setup|workspace)\.\w+`,
    String.raw`junit-platform\.properties`,
    String.raw`\.cargo/config(\.toml)?`,
    String.raw`\.mvn/.*`,
  ].join('|')})$`,
);

/** A test, or a file in a test folder. `file` is relative to its repository. */
export function isTestPath(file: string): boolean {
  return TEST_FOLDER.test(file) || TEST_FILE.test(file);
}

/** A file that a test runner loads by itself, and that could therefore rewrite outcomes. */
export function isRunnerHook(file: string): boolean {
  return RUNNER_HOOK.test(file);
}
