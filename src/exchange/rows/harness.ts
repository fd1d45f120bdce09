import type { InstancePlan } from '../../build/plan.ts';
import { pathsIn } from '../../git/diff.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../instance/manifest.ts';
import { allLanguages } from '../../languages/index.ts';
import type { RowRules } from '../../languages/shared/listed.ts';
import { quote } from '../../sandbox/shell-words.ts';
import { DIALECT_HEADER, DIALECTS } from '../../suites/log-dialects.ts';
import type { ForeignTask } from './task.ts';

const START = /^.*>>>>> Start Test Output.*$/m;
const END = /^.*>>>>> End Test Output.*$/m;
const APPLY = /^git apply [^\n]*<< *['"]?(\w+)['"]?\n.*?^\1$\n?/gms;
const TRACING = /^set -\w*x.*$/gm;
/** It delays one stream, so that a runner's heading on the other can overtake the results before it. */
const THROUGH_CAT = / \| cat$/gm;
/** As SWE-bench allows. */
const TEST_SECONDS = 1800;

/**
 * The row's script, less the steps that put the hidden tests in place: Lockstep has done that, and the script would
 * undo it. Only what the tests print goes to the report.
 */
export function testScriptOf(
  { base, testPatch }: Pick<ForeignTask, 'base' | 'testPatch'>,
  script: string,
  dialect?: string,
): string {
  const patch = testPatch.toString();
  const patched = pathsIn(testPatch);
  const isPatched = (word: string): boolean => patched.includes(word.replace(/^['"]|['"]$/g, ''));
  const isDropped = (line: string): boolean => {
    const [program, ...words] = line.trim().split(/\s+/);
    if (program === 'rm') return words.every((word) => word.startsWith('-') || isPatched(word));
    if (program === 'git' && words[0] === 'checkout') return words.includes(base);
    return /^(cd \/testbed\/?|git (status|show|-c core\.fileMode=false diff \w*|config --global --add safe\.directory \S+))\s*$/.test(
      line,
    );
  };
  const [whole = ''] = script
    .replaceAll('\r\n', '\n')
    .replace(APPLY, (step) => (patch.trim() ? '' : step))
    .replace(THROUGH_CAT, '')
    .split(END);
  const [before = '', tests] = whole
    .replace(TRACING, (line) => line.replace('x', '').replace(/^set -( |$)/, ':$1'))
    .split(START);
  const kept = (part: string): string =>
    part
      .split('\n')
      .filter((line) => !isDropped(line))
      .join('\n')
      .trim();
  // One dialect takes the names of its tests from the commands.
  const tracing = dialect && /-Dtest=/.test(tests ?? before) ? 'set -x\n' : '';
  const header = dialect ? `echo ${quote(DIALECT_HEADER + dialect)}\n${tracing}` : '';
  const steps = [tests !== undefined && kept(before), `{\n${header}${kept(tests ?? before)}\n} 2>&1 | tee "$REPORT"`];
  return `${steps.filter(Boolean).join('\n')}\n`;
}

/**
 * The image has the repository at /testbed, built and installed. That becomes the checkout, without its history.
 * A submodule's `.git` file points into that history, and would make git fail in the whole checkout.
 * On a bare host the workspace is elsewhere, and /testbed is not ours to touch.
 */
function setupOf(name: string): string {
  return `if [ "$WORKSPACE" = /workspace ] && [ -d /testbed ] && [ ! -L /testbed ]; then
  rm -rf /testbed/.git
  find /testbed -name .git -type f -exec rm {} +
  cp -a /testbed/. ${quote(name)}/
  rm -rf /testbed
  ln -s "$WORKSPACE"/${quote(name)} /testbed
fi
`;
}

/** What reads the logs that this parser of SWE-bench's reads. */
function formatFor(parser: string, rules: readonly RowRules[]): ReportFormat | undefined {
  return REPORT_FORMATS.find((format) =>
    rules.some(({ logFormats }) => logFormats?.[format]?.some((name) => parser === `parse_log_${name}`)),
  );
}

/** Runs the tests as the row says. Undefined where it does not, or its log cannot be read. */
export function harnessPlan(task: ForeignTask, name: string): InstancePlan | undefined {
  const { harness } = task;
  const rules = allLanguages().flatMap(({ rows }) => rows ?? []);
  const dialect = [...DIALECTS.keys()].find((each) => harness?.parser === `parse_log_${each}`);
  const format = dialect ? 'log' : harness && formatFor(harness.parser, rules);
  if (!harness || !format) return undefined;
  const variables = rules.flatMap((each) => each.variables?.(harness.script) ?? []);
  const assignments = variables.flatMap(({ forScript }) =>
    Object.entries(forScript).map(([variable, value]) => `${variable}=${quote(value)}`),
  );
  const run = [...assignments, 'exec bash -c', quote(testScriptOf(task, harness.script, dialect))].join(' ');
  return {
    environment: {
      image: harness.image,
      setup: setupOf(name),
      env: Object.assign({}, ...variables.map(({ forAgent }) => forAgent)),
    },
    builds: {},
    suites: [{ name, dir: name, run, format }],
    protect: [],
    limits: { testSeconds: TEST_SECONDS },
    notes: [],
  };
}
