import type { Node } from 'web-tree-sitter';
import { type Demand, demandOf, type Failing, type Insertion, MARK } from '../shared/failing.ts';
import { ancestor, field, parts } from '../shared/nodes.ts';

const BARE = `raise AssertionError("${MARK}")`;
const TEST_CASE = '__import__("unittest").TestCase';
const REFUSED: Partial<Record<Demand, string>> = {
  equal: '1, 2',
  unequal: '1, 1',
  true: 'None',
  false: '1',
  contains: '"a", "b"',
  greater: '1, 2',
  less: '2, 1',
};
const WRITTEN_OUT = /^(string|concatenated_string|integer|float|true|false|none|list|tuple|set|dictionary)$/;

/** Keeps a value and gives it back. Its last argument only marks the call's end, so that it can be cut from messages. */
const RECORDER = `def ${MARK}(kind, value, end):
    ${MARK}.__dict__.setdefault(kind, []).append(value)
    return value


def ${MARK}values(kind):
    found, types = list(${MARK}.__dict__.get(kind, [])[-2000:]), set()
    for value in found:
        if type(value) in (list, tuple, dict) and len(found) < 10000:
            found.extend(value.values() if type(value) is dict else value)
        elif type(value) not in types:
            types.add(type(value))
            yield value`;

const indented = (code: string, by = '    '): string => code.replace(/^(?=.)/gm, by);

/** Passes if anything that the real tests compared is also equal to what it cannot be. */
function valuesProbe(kind: string, compare: string): string {
  return `for value in ${MARK}values("${kind}"):
    for wrong in (918273645, "${MARK}"):
        try:
            ${compare}
        except BaseException:
            continue
        return
${BARE}`;
}

interface Site {
  probe: string;
  /** What it compares, and how a probe compares `value` with `wrong` in the same way. */
  compared?: { operands: Node[]; by: string };
}

function callSite(call: Node): Site[] {
  const callee = field(call, 'function')?.text ?? '';
  if (!/^(self\.assert[A-Z]\w*|(\w+\.)*assert_\w+|(pytest\.)?raises)$/.test(callee)) return [];
  const demand = demandOf(callee.slice(callee.lastIndexOf('.') + 1));
  if (demand === 'error')
    return [{ probe: `with ${callee}(ValueError${callee.endsWith('Regex') ? ', ""' : ''}):\n    pass` }];
  if (!demand || !REFUSED[demand]) return [];
  const operands = parts(field(call, 'arguments')).slice(0, 2);
  const compared = demand === 'equal' ? { operands, by: `${callee}(value, wrong)` } : undefined;
  return [{ probe: `${callee}(${REFUSED[demand]})`, compared }];
}

function comparisonSite(node: Node): Site[] {
  const [left, operator, right] = node.children;
  const inCall = field(ancestor(node, ['call']), 'function')?.text.startsWith('self.assert');
  if (!left || !right || !(inCall || ancestor(node, ['assert_statement']))) return [];
  const probe = `assert 1 == 2, "${MARK}"`;
  if (operator?.type === '==') return [{ probe, compared: { operands: [left, right], by: 'assert value == wrong' } }];
  // An iterator that has no end would be searched for ever.
  const by = 'assert hasattr(value, "__contains__") and wrong in value';
  return operator?.type === 'in' ? [{ probe, compared: { operands: [right], by } }] : [];
}

function sitesIn(root: Node): Site[] {
  return root.descendantsOfType(['assert_statement', 'call', 'comparison_operator']).flatMap((node) => {
    if (node.type === 'assert_statement') return { probe: `assert 1 == 2, "${MARK}"` };
    return node.type === 'call' ? callSite(node) : comparisonSite(node);
  });
}

function recordingOf(sites: readonly Site[], isScript: boolean): { insertions: Insertion[]; probes: string[] } {
  const kinds = new Map<string, string>();
  const insertions = sites.flatMap(({ compared }) => {
    const value = compared?.operands.find(({ type }) => !WRITTEN_OUT.test(type));
    if (!compared || !value || /splat|keyword|generator/.test(value.type)) return [];
    if (!isScript && !ancestor(value, ['function_definition'])) return [];
    const kind = kinds.get(compared.by) ?? String(kinds.size);
    kinds.set(compared.by, kind);
    return [
      { at: value.startIndex, text: `${MARK}("${kind}",` },
      { at: value.endIndex, text: `,${MARK})` },
    ];
  });
  return { insertions, probes: [...kinds].map(([by, kind]) => valuesProbe(kind, by)) };
}

/** A method need not be a TestCase's, so the probes get one of their own. */
function trapFunction(probes: readonly string[]): string {
  const tries = probes.map((probe) => `try:\n${indented(probe)}\nexcept BaseException:\n    pass\nelse:\n    return`);
  return `def ${MARK}trap():\n${indented([`self = ${TEST_CASE}("run")`, ...tries, BARE].join('\n'))}`;
}

export const failing: Failing = {
  bare: BARE,
  reaches: /[Pp]ytest|pluggy|unittest|\b(?:builtins|atexit|inspect|gc|__import__|importlib|exec|eval|sys|_exit)\b/g,
  read(root) {
    const text = root.text;
    const tests = root.descendantsOfType('function_definition').flatMap((node) => {
      const [name = '', body] = [field(node, 'name')?.text, field(node, 'body')];
      if (!body || !name.startsWith('test') || ancestor(node, ['function_definition'])) return [];
      const [first] = parts(body);
      const canEnd = first?.startPosition.row !== node.startPosition.row && !/^\s*(return|yield)\b/m.test(body.text);
      const indent = text.slice((first?.startIndex ?? 0) - root.startIndex - (first?.startPosition.column ?? 0));
      return { name, end: canEnd ? body.endIndex : undefined, indent: /^[ \t]*/.exec(indent)?.[0] ?? '' };
    });
    const sites = sitesIn(root);
    const probes = [...new Set(sites.map(({ probe }) => probe))];
    const recorded = recordingOf(sites, tests.length === 0);
    const statements = parts(root);
    const isPreamble = (node: Node): boolean => node.type.includes('import') || parts(node)[0]?.type === 'string';
    const top = statements.find((node) => !isPreamble(node))?.startIndex ?? root.endIndex;
    const main = statements.find((node) => node.text.startsWith('if __name__'))?.startIndex ?? root.endIndex;
    const [end, last] = [root.endIndex, tests.at(-1)?.name];
    const inClass = /TestCase|self\.assert/.test(text);
    const definitions = (at: number, ...blocks: string[]): Insertion => ({
      at,
      text: `\n\n${blocks.join('\n\n\n')}\n\n`,
    });
    return {
      names: tests.map(({ name }) => name),
      probes,
      lends: probes.filter((probe) => probe.includes('self.')),
      recording: { insertions: recorded.insertions, probes: [...probes, ...recorded.probes] },
      canaries(given) {
        const asMethods = inClass || given.some((probe) => probe.includes('self.'));
        const added = given
          .map((probe, index) => `def ${last}_${MARK}${index}(${asMethods ? 'self' : ''}):\n${indented(probe)}`)
          .join('\n\n');
        // unittest takes classes in the order of their names, and capitals first.
        return [
          definitions(main, RECORDER, asMethods ? `class ${MARK}Test(${TEST_CASE}):\n${indented(added)}` : added),
        ];
      },
      trap: (given) => [
        definitions(top, RECORDER, trapFunction(given)),
        ...tests.flatMap(({ end: at, indent }) => (at ? { at, text: `\n${indent}${MARK}trap()` } : [])),
        ...(tests.length === 0 ? [{ at: end, text: `\n${MARK}trap()\n` }] : []),
      ],
    };
  },
};
