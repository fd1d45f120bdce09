import { spawnSync } from 'node:child_process';

/** The findings of the linter at the path `program`. */
export function runLinter(program, text) {
  const { error, status, stdout, stderr } = spawnSync(program, [], { input: text, encoding: 'utf8' });
  if (error?.code === 'ENOENT') throw new Error(`wordsift is not installed at ${program}`);
  if (status !== 0 && status !== 1) throw new Error(`wordsift exited with ${status}: ${stderr.trim()}`);
  return stdout.split('\n').filter(Boolean).map(parseFinding);
}

function parseFinding(output) {
  const [, line, message] = /^(\d+): (.*)$/.exec(output);
  return { line: Number(line), message };
}
