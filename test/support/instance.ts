import { stringify } from 'yaml';
import { LocalExecutor } from '../../src/jobs/local-executor.ts';
import { folder } from './files.ts';
import { hasBubblewrap, IMAGE } from './machine.ts';

/** Flags for the cheapest sandbox that this machine has. */
export const LOCAL = ['--sandbox', 'local', ...(hasBubblewrap ? [] : ['--allow-unisolated'])];

export function executor(options = {}) {
  return new LocalExecutor({ sandbox: 'local', allowUnisolated: !hasBubblewrap, ...options });
}

/**
 * A quick instance, in shell. Each repository has a file `state` that the reference turns from "old" to "new".
 * `checks` are the hidden tests: shell conditions by name, in which `new lib` is true once `lib` has the change.
 */
export function instanceFolder({
  id = 'example',
  repos = ['lib', 'app'],
  changed = repos,
  checks = { 'both changed': repos.map((repo) => `new ${repo}`).join(' && '), 'always holds': 'true' },
  manifest = {},
  files = {},
} = {}) {
  const lines = Object.entries(checks).map(
    ([name, condition], index) => `(${condition}) >&2 || printf 'not '; echo 'ok ${index + 1} - ${name}'`,
  );
  const script = ['new() { grep -q new "$WORKSPACE/$1/state"; }', `echo 1..${lines.length}`, ...lines].join('\n');
  return folder({
    'instance.yaml': stringify({
      format: 1,
      id,
      suites: [{ name: 'checks', dir: repos[0], run: 'sh test/checks.sh >"$REPORT"', format: 'tap' }],
      ...manifest,
      repos: {
        ...manifest.repos,
        ...Object.fromEntries(repos.map((repo) => [repo, { path: `repos/${repo}`, ...manifest.repos?.[repo] }])),
      },
      environment: { image: IMAGE, ...manifest.environment },
    }),
    'task.md': 'Set every state to new.\n',
    ...Object.fromEntries(repos.map((repo) => [`repos/${repo}/state`, 'old\n'])),
    ...Object.fromEntries(changed.map((repo) => [`solution/${repo}/state`, 'new\n'])),
    [`tests/${repos[0]}/test/checks.sh`]: `${script}\n`,
    ...files,
  });
}

/** The patch that a right answer gives each repository of `instanceFolder`. */
export const RIGHT_PATCH = 'diff --git a/state b/state\n--- a/state\n+++ b/state\n@@ -1 +1 @@\n-old\n+new\n';
