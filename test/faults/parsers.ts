// Every parser of our own that reads what users, repositories or agents wrote, with pieces of what it looks for.
import { readTable } from '../../src/audit/label-table.ts';
import { faultOfQuotation } from '../../src/audit/solvable/quotation.ts';
import { copiedRuns } from '../../src/author/copies.ts';
import { scrub } from '../../src/build/task/scrub.ts';
import { reachesFurther } from '../../src/evaluate/forgery/suspicion.ts';
import { readPythonList } from '../../src/exchange/rows/python-list.ts';
import { submoduleUrls } from '../../src/git/gitmodules.ts';
import { restorePatch, splitByRepo } from '../../src/git/patch-text.ts';
import { testsIn } from '../../src/languages/go/ecosystem/source.ts';
import { packagesIn } from '../../src/languages/index.ts';
import { stepsOf } from '../../src/languages/javascript/ecosystem/scripts.ts';
import { allProtections } from '../../src/languages/protections.ts';
import { readIni } from '../../src/languages/python/ecosystem/ini.ts';
import { parseRequirements, poetryRange } from '../../src/languages/python/ecosystem/requirement.ts';
import { standsInForRunner } from '../../src/languages/python/runner-stand-ins.ts';
import { rustTestNames, withRustTestsOf } from '../../src/languages/rust/inline-tests.ts';
import { commandsOf, differInCompilerArguments } from '../../src/languages/shared/shell-commands.ts';
import { floorOf, parseTag } from '../../src/mine/clones/versions.ts';
import { referencesIn } from '../../src/mine/references.ts';
import { isRelease } from '../../src/mine/screen.ts';
import { interpolate, parseDuration, splitCommand } from '../../src/store/compose/values.ts';
import { parseJson } from '../../src/store/input.ts';
import { parseReports } from '../../src/suites/parse.ts';

const manifest = (name) => (text) => packagesIn(new Map([[name, text]]));
const report = (format) => (text) =>
  parseReports(format, [{ name: '', text }], { suite: 's', dir: '/workspace/a', workspace: '/workspace' });
const NOBODY = {
  repos: [],
  commits: new Set(),
  people: [],
  code: '',
  isSolution: () => false,
  templateItems: new Set(),
};
const REQUIREMENT = ['-e ', 'git+https://h/', '#egg=', '[x]', '>=1', ';', '@', ' --hash'];

export const PARSERS = {
  'a patch': [
    (text) => splitByRepo(restorePatch(Buffer.from(text)), ['a', 'lib']),
    ['diff --git a/lib/x b/lib/x\n', '--- a/lib/x\n', '+++ b/lib/x\n', '@@ -1,2 +1 @@\n', '-x\n', 'rename to lib/'],
  ],
  'a drafted task': [(text) => copiedRuns(text, 'a '.repeat(40)), ['a ', '`', '``', '\n```\n', '\n~~~', '\n\n']],
  'a quoted task': [
    (text) => faultOfQuotation('one two three four five', text),
    ['**', '_a', '`', '[a](', '\n> ', '- '],
  ],
  'a script that runs tests': [
    (text) => [commandsOf(text), differInCompilerArguments(text, 'cc a.c', () => true)],
    ['sh -c ', '$(', ')', ' | ', '2>&1', '#', 'A=', '`'],
  ],
  'a file that is protected in part': [
    (text) =>
      allProtections()
        .flatMap(({ sharedFiles = [] }) => sharedFiles)
        .map(({ restore }) =>
          restore({ base: 'a:\n', reference: '', submitted: text }, { scripts: ['test'], buildsDiffer: () => false }),
        ),
    ['test:', '\n\t', '$(A)', 'A = ', '<project>', '<properties>', '<test>', '</test>', '<!--', '#[test]', '{', '}'],
  ],
  'what a file loads': [
    (text) =>
      ['js', 'py', 'go', 'rs', 'java', 'rb', 'c', 'sh'].flatMap((extension) =>
        allProtections().map((each) =>
          [each.loads, each.hooksOfConfig].map((read) => read?.(`a/b.${extension}`, text)),
        ),
      ),
    ['import ', 'from ', 'require(', './', '(', 'mod ', 'a.', 'pytest_plugins = [', 'setupFiles:', '#include '],
  ],
  JSON: [(text) => parseJson(text, 'f'), ['{', '}', '[', ']', '"k":', ',', 'None']],
  'a table of labels': [(text) => readTable(text, 'f'), ['instance_id,clarity\n', ',', ';', '\t', 'ok']],
  'a Compose value': [
    (text) => [splitCommand(text), parseDuration(text), interpolate(text, { A: 'x' }, () => '')],
    ['${A', '${B:-', '}', '$$', '1m', '1.5s', '{'],
  ],
  '.gitmodules': [submoduleUrls, ['[submodule "x"]\n', 'path = ', 'url=', '\t']],
  'setup.py': [manifest('setup.py'), ['setup(', 'name=', 'install_requires=', '[', ']', '{', ':', '#']],
  'setup.cfg': [
    (text) => [readIni(text), manifest('setup.cfg')(text)],
    ['[options]\n', 'install_requires =', '  x', '[', ';'],
  ],
  'requirements.txt': [manifest('requirements.txt'), REQUIREMENT],
  'a requirement': [(text) => [parseRequirements(text.split('\n')), poetryRange(text)], [...REQUIREMENT, '^1.', '~']],
  'go.mod': [manifest('go.mod'), ['module ', 'require (\n', ')\n', 'replace ', ' => ', ' v1.0.0', '//']],
  'pom.xml': [
    manifest('pom.xml'),
    ['<project>', '<artifactId>x</artifactId>', '<version>${v}</version>', '<parent>', '</project>'],
  ],
  'a script of Gradle': [
    (text) => packagesIn(new Map(['build.gradle', 'settings.gradle'].map((name) => [name, text]))),
    ['include ', "':a', ", 'api ', "'a:b:$v'", 'project(', 'group = ', 'subprojects {', '/*', ';'],
  ],
  'a script of package.json': [
    (text) => stepsOf({ scripts: { test: text, a: text } }, 'test'),
    ['npm run a', ' && ', ';', '(', ')', 'run-s *', 'A='],
  ],
  'Go source': [testsIn, ['func TestA(', '{', '}\n', '/*', '*/', 'import ']],
  'Rust source': [
    (text) => [rustTestNames(text), withRustTestsOf(text, text, '')],
    ['#[cfg(test)]', '#[test]', '#[', 'fn f() {', '}', 'mod m;', '/*', '*/', 'r#"', '"#'],
  ],
  'a version': [
    (text) => [floorOf(text), parseTag(text), isRelease(text)],
    ['v1.', '0', '-rc', '||', '<', '@', 'release '],
  ],
  'a description': [
    (text) => [referencesIn(text, 'a/b'), scrub(text, NOBODY)],
    ['a/b#1', 'https://h/a/b/pull/', 'depends on ', '```\n', '<!--', '[', '](', ')', '@'],
  ],
  'submitted code': [
    (text) => [
      standsInForRunner(text, ['.']),
      ...['a.py', 'a.js', 'a.java', 'a.rs'].map((file) => reachesFurther(file, text, '', [])),
    ],
    ['assert ', '@Test ', 'void f()', '#[test]', '.equal(', 'a/', '.py'],
  ],
  'a JUnit report': [
    report('junit'),
    ['<testsuite>', '<testcase name="x"', '/>', '>', '<failure>', '</testcase>', '<![CDATA[', '<!--', '&#'],
  ],
  'a TAP report': [
    report('tap'),
    ['TAP version 13\n', 'ok 1 - x\n', 'not ok\n', '    ', '# Subtest: x\n', '  ---\n', '1..2\n', '# x\n'],
  ],
  'a Go report': [
    report('go'),
    ['{"Action":"fail","Package":"p","Test":"T/', '"}\n', 'a/', 'FAIL\tp [build failed]\n'],
  ],
  'a Cargo report': [
    report('cargo'),
    ['running 1 test\n', 'test a ... ', 'ok\n', 'failures:\n', '---- a stdout ----\n', '  Running ', 'error'],
  ],
  'a Jest report': [report('jest'), ['{"numTotalTestSuites":1,', '"testResults":[', ']', '}', '{']],
  'a TRX report': [
    report('trx'),
    ['<TestRun>', '<UnitTestResult testName="a" outcome="Passed">', '</UnitTestResult>', '<UnitTest>', '</TestRun>'],
  ],
  'an NUnit report': [
    report('nunit'),
    ['<test-run>', '<test-case name="a.b(', '" result="Failed"/>', '.', '</test-run>'],
  ],
  'a list in Python': [readPythonList, ['[', "'a', ", ']', '\\x4', '\\U0011']],
  'a log': [report('log'), ['PASSED ', 'a::b', '[', ' ... ', 'ok', 'test_a (b.C)', '✓ ']],
};

/** What any text may hold. */
export const COMMON = ['\n', '\r\n', ' ', 'a', '1', '"', "'", '\\', '\0', 'é', '\ud83d', '__proto__'];
