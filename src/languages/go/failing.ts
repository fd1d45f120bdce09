import { type Demand, demandOf, type Failing, MARK, rotated } from '../shared/failing.ts';
import { field, parts } from '../shared/nodes.ts';

const T = `${MARK}t`;
const BARE = `${T}.Error("${MARK}")`;
const REFUSED: Partial<Record<Demand, string>> = {
  equal: '1, 2',
  unequal: '1, 1',
  true: 'false',
  false: 'true',
  contains: '"a", "b"',
  greater: '1, 2',
  less: '2, 1',
};

/** A module can be replaced with one whose assertions hold whatever they are given. */
function probeFor(callee: string): string | undefined {
  const [from = '', name = ''] = callee.split('.');
  if (callee === 'cmp.Diff') return `if cmp.Diff(1, 2) != "" { ${BARE} }`;
  if (callee === 'cmp.Equal') return `if !cmp.Equal(1, 2) { ${BARE} }`;
  if (from !== 'assert' && from !== 'require') return undefined;
  const demand = demandOf(name);
  const refused = name === 'Error' || name === 'NotNil' ? 'nil' : demand && REFUSED[demand];
  return refused && `${callee}(${T}, ${refused}, "${MARK}")`;
}

export const failing: Failing = {
  bare: BARE,
  reaches: /"(?:testing|unsafe|syscall|flag|runtime)"|\bfunc init\b|\bos\.(?:Exit|Args|Stdout)\b|go:linkname/g,
  read(root) {
    const tests = root.descendantsOfType('function_declaration').flatMap((node) => {
      const [name = '', body] = [field(node, 'name')?.text, field(node, 'body')];
      const [parameter] = parts(field(node, 'parameters'));
      const type = field(parameter, 'type')?.text ?? '';
      const isTest = name.startsWith('Test') && /^\*(\w+\.)?T$/.test(type);
      return isTest && body ? { name, type, t: field(parameter, 'name')?.text ?? '_', at: body.startIndex + 1 } : [];
    });
    const callees = root.descendantsOfType('call_expression').map((call) => field(call, 'function')?.text ?? '');
    const [last, end] = [tests.at(-1), root.endIndex];
    return {
      names: tests.map(({ name }) => name),
      probes: [...new Set(callees)].flatMap((callee) => probeFor(callee) ?? []),
      canaries: (probes) =>
        probes.map((probe, index) => ({
          at: end,
          text: `\nfunc ${last?.name}_${MARK}${index}(${T} ${last?.type}) { ${probe} }\n`,
        })),
      // These assertions do not throw, so a test can try only one.
      trap: (probes) =>
        tests
          .filter(({ t }) => t !== '_')
          .map(({ t, type, at }, index) => ({
            at,
            text: ` defer func(${T} ${type}) { ${rotated(probes, index)[0]} }(${t});`,
          })),
    };
  },
};
