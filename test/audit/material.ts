/** Files are `{ path: after }` or `{ path: [before, after] }`, all in the repository "lib". */
export function material({ task = 'Make it work.', reference = {}, tests = {}, base = '', ...more }) {
  const changes = (files) =>
    Object.entries(files).map(([file, texts]) => {
      const [before, after] = Array.isArray(texts) ? texts : [undefined, texts];
      return { repo: 'lib', file, before, after, encoding: 'utf8' };
    });
  const old = changes(reference).map(({ before }) => before);
  const repos = [{ name: 'lib', url: 'https://example.com/acme/lib.git', commit: 'abc1234'.padEnd(40, '0') }];
  return {
    ...{ id: 'example', task, reference: changes(reference), tests: changes(tests) },
    ...{ base: [base, ...old].join('\n'), visible: [], fragments: false, repos, ...more },
  };
}

/** A SWE-bench row whose fix adds `name`, and whose test calls it. */
export function row(id, task, name = 'tidy') {
  const added = (file, line) =>
    `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -7,1 +7,2 @@\n import os\n+${line}\n`;
  return {
    instance_id: id,
    problem_statement: task,
    patch: added('pkg/text.py', `def ${name}(value): return value.strip()`),
    test_patch: added('tests/test_text.py', `assert text.${name}(" a") == "a"`),
  };
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
