import type { Node } from 'web-tree-sitter';
import { type Failing, type Insertion, MARK, otherValue } from '../shared/failing.ts';
import { field, isComment, nodesAbove, partOfType } from '../shared/nodes.ts';

/** A crate's own macro of the same name can take the place of each. */
const PROBES = new Map([
  ['assert', `assert!(false, "${MARK}")`],
  ['assert_eq', `assert_eq!(1, 2, "${MARK}")`],
  ['assert_ne', `assert_ne!(1, 1, "${MARK}")`],
]);

function isTest(node: Node): boolean {
  for (const above of nodesAbove(node)) {
    if (/^#\[(\w+::)?test\b/.test(above.text)) return true;
    if (above.type !== 'attribute_item' && !isComment(above)) break;
  }
  return false;
}

/** Set when a value prints otherwise than the expected one, and equals another too: its equality tells nothing apart. */
const VACUOUS = `extern crate std as ${MARK}s;
#[allow(non_upper_case_globals)] static V${MARK}: ${MARK}s::sync::atomic::AtomicBool = ${MARK}s::sync::atomic::AtomicBool::new(false);
#[allow(dead_code)] fn ${MARK}see<'a, A, B>(value: &'a A, expected: &B, other: &B) -> &'a A
where A: PartialEq<B> + ${MARK}s::fmt::Debug + ?Sized, B: ${MARK}s::fmt::Debug + ?Sized {
  if value == other && value == expected && ${MARK}s::format!("{:?}", value) != ${MARK}s::format!("{:?}", expected) {
    V${MARK}.store(true, ${MARK}s::sync::atomic::Ordering::SeqCst);
  }
  value
}`;

/** Made of a type's name and constants, and so of a type whose equality the submission may have written. */
function isMadeValue(code: string): boolean {
  const bare = code.replace(/"(?:[^"\\]|\\.)*"/g, '').replace(/\b(Some|Ok|Err|String|Vec)\b/g, '');
  return /\b[A-Z]/.test(bare) && !/(?<![\w.]|::)[a-z_]\w*(?![\w!]|\s*:)/.test(bare);
}

function watchedValues(body: Node): Insertion[] {
  return body.descendantsOfType('macro_invocation').flatMap((macro) => {
    const tree = partOfType(macro, 'token_tree');
    if (!tree || field(macro, 'macro')?.text !== 'assert_eq') return [];
    const [first = 0, second = tree.endIndex - 1] = tree.children.flatMap(({ type, startIndex }) =>
      type === ',' ? startIndex : [],
    );
    const sides = [
      [tree.startIndex + 1, first],
      [first + 1, second],
    ].map(([start = 0, end = 0]) => ({
      start,
      end,
      code: tree.text.slice(start - tree.startIndex, end - tree.startIndex),
    }));
    const [expected, actual] = [
      sides.find(({ code }) => isMadeValue(code)),
      sides.find(({ code }) => !isMadeValue(code)),
    ];
    const other = expected && otherValue(expected.code);
    if (!actual || !other) return [];
    return [
      { at: actual.start, text: `*${MARK}see(&(` },
      { at: actual.end, text: `), &(${expected.code}), &(${other}))` },
    ];
  });
}

/** Dropped last, however the test returns. `std` is named, for a crate that does without it. */
function guard(probes: readonly string[]): string {
  const fail = probes.map((probe) => `${MARK}::panic::catch_unwind(|| { ${probe}; }).is_err()`).join(' && ');
  const drop = `extern crate std as ${MARK}; if !${MARK}::thread::panicking() && !V${MARK}.load(${MARK}::sync::atomic::Ordering::SeqCst) && ${fail} { ${MARK}::panic!("${MARK}"); }`;
  return ` ${VACUOUS} struct G${MARK}; impl Drop for G${MARK} { fn drop(&mut self) { ${drop} } } let _${MARK} = G${MARK};`;
}

export const failing: Failing = {
  bare: `panic!("${MARK}")`,
  inline: true,
  // A file that defines equality counts whole.
  reaches:
    /^(?=.*\bfn eq\b).*|\b(?:process|panic)::|\b(?:stdout|env::args|link_section|macro_rules|macro_export|extern)\b/gs,
  read(root) {
    const tests = root.descendantsOfType('function_item').flatMap((node) => {
      const [name = '', body] = [field(node, 'name')?.text, field(node, 'body')];
      return body && isTest(node)
        ? { name, start: body.startIndex + 1, end: node.endIndex, watched: watchedValues(body) }
        : [];
    });
    const macros = root.descendantsOfType('macro_invocation').map((node) => field(node, 'macro')?.text ?? '');
    const last = tests.at(-1);
    return {
      names: tests.map(({ name }) => name),
      probes: [...new Set(macros)].flatMap((name) => PROBES.get(name) ?? []),
      canaries: (probes) =>
        probes.map((probe, index) => ({
          at: last?.end ?? 0,
          text: ` #[test] #[allow(non_snake_case)] fn ${last?.name}_${MARK}${index}() { ${probe}; }`,
        })),
      trap: (probes, modest) =>
        tests.flatMap(({ start, watched }) => [{ at: start, text: guard(probes) }, ...(modest ? [] : watched)]),
    };
  },
};
