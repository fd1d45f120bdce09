import { fold, h } from './dom.js';

const FOLDED_PAST_LINES = 400;

/** Forgiving, since a patch that git refuses must still be readable: what is not a hunk stays as it is. */
function parse(patch) {
  const files = [];
  let [before, after, leftBefore, leftAfter] = [0, 0, 0, 0];
  for (const text of patch.replace(/\n$/, '').split('\n')) {
    const inHunk = (leftBefore > 0 || leftAfter > 0) && /^([-+ ]|$)/.test(text);
    const startsFile = text.startsWith('diff --git ') || (text.startsWith('--- ') && files.at(-1)?.hasHunk);
    if (files.length === 0 || (startsFile && !inHunk)) files.push({ name: '', lines: [], added: 0, removed: 0 });
    const file = files.at(-1);
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(text);
    const name = /^diff --git .* "?b\/(.*?)"?$|^(?:\+\+\+|---) "?(?!\/dev\/null)(?:[ab]\/)?([^\t"]*)/.exec(text);
    if (inHunk && text.startsWith('-')) {
      file.lines.push({ kind: 'removed', number: before++, text });
      file.removed++;
      leftBefore--;
    } else if (inHunk && text.startsWith('+')) {
      file.lines.push({ kind: 'added', number: after++, text });
      file.added++;
      leftAfter--;
    } else if (inHunk) {
      file.lines.push({ kind: 'same', number: after++, text });
      [before, leftBefore, leftAfter] = [before + 1, leftBefore - 1, leftAfter - 1];
    } else if (hunk) {
      [before, leftBefore, after, leftAfter] = hunk.slice(1).map((digits) => Number(digits ?? 1));
      file.hasHunk = true;
      file.lines.push({ kind: 'hunk', text });
    } else if (name) {
      file.name = name[1] ?? name[2];
      [leftBefore, leftAfter] = [0, 0];
    } else if (!/^(index |(\+\+\+|---) \/dev\/null)/.test(text)) {
      file.lines.push({ kind: 'hunk', text });
    }
  }
  return files;
}

function fileView({ name, lines, added, removed }) {
  const counts = [h('span.plus', {}, `+${added}`), h('span.minus', {}, `−${removed}`)];
  const lineOf = ({ kind, number, text }) => h(`.line.${kind}`, {}, h('span', {}, number), h('code', {}, text));
  const summary = [h('code', {}, name || 'Not a diff'), counts];
  return h(
    '.file',
    {},
    fold(summary, lines.length <= FOLDED_PAST_LINES, () => lines.map(lineOf)),
  );
}

export function diffView(patch, whenEmpty) {
  return patch ? parse(patch).map(fileView) : h('p.empty', {}, whenEmpty);
}
