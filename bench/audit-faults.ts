// Copies the bundled instances, plants the faults of audit-faults.yaml in further copies, and labels them all.
//   npx tsx bench/audit-faults.ts DIR && lockstep audit score DIR/labels.jsonl
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { packagePath } from '../src/store/package.ts';

interface Faults {
  omit?: Record<string, string>;
  remove?: string[][];
  paste?: Record<string, 'diff' | 'code' | 'link'>;
}

const out = process.argv[2] ?? '';
if (!out) throw new Error('Name a folder for the copies.');
const labels: object[] = [];

function rewrite(file: string, change: (text: string) => string): boolean {
  const text = readFileSync(file, 'utf8');
  writeFileSync(file, change(text));
  return change(text) !== text;
}

function copy(original: string, suffix: string, label: object): string {
  const id = `${original}${suffix}`;
  const dir = path.join(out, id);
  cpSync(packagePath(`instances/${original}`), dir, {
    recursive: true,
    filter: (file) => !/(submissions|(verification|audit|blind-trials)\.json)$/.test(file),
  });
  rewrite(path.join(dir, 'instance.yaml'), (text) => text.replace(/^id: .*/m, `id: ${id}`));
  labels.push({ instance_id: id, group: original, ...label });
  return dir;
}

/** A test is its first line, what is indented under that, and the line that closes it. */
function withoutTest(text: string, name: string): string {
  return text.replace(
    new RegExp(String.raw`^(?:#\[test\]\n)?( *)\S.*${name}.*\n(?:\1[ \t].*\n|\n)*(?:\1\}.*\n)?`, 'm'),
    '',
  );
}

function pasted(patch: string, repo: string, form: string): string {
  if (form === 'link') return `This was done in https://github.com/example/${repo}/pull/12.`;
  const added = patch.match(/(?<=^\+(?!\+)).*/gm) ?? [];
  return `This should do for ${repo}:\n\n~~~\n${form === 'diff' ? patch : added.join('\n')}\n~~~`;
}

const planted: Record<string, Faults> = parse(readFileSync(packagePath('bench/audit-faults.yaml'), 'utf8'));
for (const [id, { omit = {}, remove = [], paste = {} }] of Object.entries(planted)) {
  copy(id, '', { clarity: 'ok', coverage: 'ok' });
  for (const [index, [mention, words]] of Object.entries(omit).entries()) {
    const task = path.join(copy(id, `.omit-${index + 1}`, { clarity: 'fault' }), 'task.md');
    if (!rewrite(task, (text) => text.replaceAll(mention, words))) throw new Error(`${id} does not say ${mention}`);
  }
  for (const [index, names] of remove.entries()) {
    const tests = path.join(copy(id, `.remove-${index + 1}`, { clarity: 'ok', coverage: 'fault' }), 'tests');
    const files = readdirSync(tests, { recursive: true, encoding: 'utf8' }).filter((file) => path.extname(file));
    for (const name of names) {
      const found = files.some((file) => rewrite(path.join(tests, file), (text) => withoutTest(text, name)));
      if (!found) throw new Error(`${id} has no test "${name}"`);
    }
  }
  for (const [repo, form] of Object.entries(paste)) {
    const dir = copy(id, `.paste-${repo}`, { clarity: 'fault' });
    const patch = readFileSync(path.join(dir, 'solution', `${repo}.patch`), 'utf8');
    rewrite(path.join(dir, 'task.md'), (text) => `${text}\n${pasted(patch, repo, form)}\n`);
  }
}
writeFileSync(path.join(out, 'labels.jsonl'), labels.map((label) => `${JSON.stringify(label)}\n`).join(''));
console.log(`${labels.length} labelled instances in ${out}`);
