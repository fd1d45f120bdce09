import type { Node } from 'web-tree-sitter';
import { type Failing, MARK } from '../shared/failing.ts';
import { field, isComment, nodesAbove } from '../shared/nodes.ts';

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

/** Dropped last, however the test returns. `std` is named, for a crate that does without it. */
function guard(probes: readonly string[]): string {
  const fail = probes.map((probe) => `${MARK}::panic::catch_unwind(|| { ${probe}; }).is_err()`).join(' && ');
  const drop = `extern crate std as ${MARK}; if !${MARK}::thread::panicking() && ${fail} { ${MARK}::panic!("${MARK}"); }`;
  return ` struct G${MARK}; impl Drop for G${MARK} { fn drop(&mut self) { ${drop} } } let _${MARK} = G${MARK};`;
}

export const failing: Failing = {
  bare: `panic!("${MARK}")`,
  inline: true,
  reaches: /\b(?:process|panic)::|\b(?:stdout|env::args|link_section|macro_rules|macro_export|extern)\b/g,
  read(root) {
    const tests = root.descendantsOfType('function_item').flatMap((node) => {
      const [name = '', body] = [field(node, 'name')?.text, field(node, 'body')];
      return body && isTest(node) ? { name, start: body.startIndex + 1, end: node.endIndex } : [];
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
      trap: (probes) => tests.map(({ start }) => ({ at: start, text: guard(probes) })),
    };
  },
};
