import type { Node } from 'web-tree-sitter';
import { eachInTurn, type Failing, type Insertion, MARK, rotated } from '../../shared/failing.ts';
import { ancestor, field, isString, parts, stringValue } from '../../shared/nodes.ts';
import { type Binding, bindingsIn, CONTEXT, LOAD, type Site, sitesIn } from './assertions.ts';

const BARE = `throw new Error("${MARK}")`;
const FUNCTIONS = ['arrow_function', 'function_expression', 'function'];
const RUNNERS = /^(node:test|tape|ava)$/;
const CONDITIONAL = ['if_statement', 'try_statement', 'switch_statement', 'function_declaration'];

interface Test {
  name: string | undefined;
  /** How another is declared, up to its name's end. */
  opening: string;
  /** Its name for what the runner gives it. */
  context: string | undefined;
  body: { start: number; end: number; isBlock: boolean };
  /** Where another can be declared. Not within a test, whose plan would not hold, nor in a group that is skipped. */
  after: number | undefined;
  isConditional: boolean;
  /** Where it says how many assertions it makes: that number, and the end of the statement. */
  plan: { start: number; end: number; after: number } | undefined;
}

function endOfStatement(node: Node): number {
  let statement = node;
  while (statement.parent && !['program', 'statement_block'].includes(statement.parent.type))
    statement = statement.parent;
  return statement.endIndex;
}

function declarerOf(call: Node, bindings: Map<string, Binding>): string | undefined {
  const callee = field(call, 'function')?.text ?? '';
  const named =
    /^((?:[\w$]+\.)??(?:it|test|specify)|require\(['"](?:node:test|tape)['"]\))(?:$|\.(?:only|each|serial|concurrent))/;
  const binding = bindings.get(callee);
  return named.exec(callee)?.[1] ?? (binding?.member === '' && RUNNERS.test(binding.module) ? callee : undefined);
}

function testsIn(root: Node, bindings: Map<string, Binding>): Test[] {
  return root.descendantsOfType('call_expression').flatMap((call) => {
    const given = parts(field(call, 'arguments'));
    const callback = given.find(({ type }) => FUNCTIONS.includes(type));
    const [body, declarer] = [field(callback, 'body'), callback && declarerOf(call, bindings)];
    if (!body || !declarer) return [];
    const [first] = parts(field(callback, 'parameters'));
    const parameter = /^[\w$]+/.exec((field(callback, 'parameter') ?? first)?.text ?? '')?.[0];
    const isContext =
      !/^(done|cb|callback|next)$/.test(parameter ?? 'done') && !/\.each/.test(call.firstChild?.text ?? '');
    let isFree = true;
    for (let above = ancestor(call, ['call_expression']); above; above = ancestor(above, ['call_expression']))
      if (declarerOf(above, bindings) || /^x|\.(skip|todo)$/.test(field(above, 'function')?.text ?? '')) isFree = false;
    const planning = parts(body).find(({ text }) => text.startsWith(`${parameter}.plan(`));
    const [count] = parts(field(parts(planning)[0], 'arguments'));
    const title = given[0]?.type === 'string' ? given[0] : undefined;
    return {
      name: given[0] && isString(given[0]) ? stringValue(given[0]) : undefined,
      // A real test's name comes first, for a command that picks tests by name.
      opening: `${declarer}(${title ? `${title.text} + ` : ''}`,
      context: isContext ? parameter : undefined,
      body: { start: body.startIndex, end: body.endIndex, isBlock: body.type === 'statement_block' },
      after: isFree ? endOfStatement(call) : undefined,
      isConditional: ancestor(call, CONDITIONAL) !== undefined,
      plan: count && { start: count.startIndex, end: count.endIndex, after: endOfStatement(count) },
    };
  });
}

const probeOf = ({ of, refused: [value, expected = ''] }: Pick<Site, 'of' | 'refused'>): string => of(value, expected);

/** An assertion can be disarmed for one value alone, and Jest lets a value decide what it equals. */
function recordingOf(sites: readonly Site[]): { insertions: Insertion[]; probes: string[] } {
  const kinds = [...new Set(sites.map(probeOf))];
  const probes = [...kinds];
  const insertions = sites.flatMap((site) => {
    const { compared } = site;
    if (!compared || compared.type === 'spread_element') return [];
    const kind = kinds.indexOf(probeOf(site));
    const isSmall = 'v !== Object(v) || v.asymmetricMatch || !Object.keys(v).length';
    const passes = `function (v) { try { if (${isSmall}) { ${site.of('v', `"${MARK}"`)}; return true } } catch (e) {} }`;
    probes[kind] = `if (!Array.from(${MARK}[${kind}] || []).slice(-20).some(${passes})) ${probeOf(site)}`;
    return [
      { at: compared.startIndex, text: `${MARK}(${kind}, ` },
      { at: compared.endIndex, text: `/*${MARK}*/)` },
    ];
  });
  return { insertions, probes };
}

/** Under tape, what is thrown would end the whole file. */
function throughContext(code: string): string {
  return `try { ${code} } catch (e) { if (!${CONTEXT}.fail) throw e; ${CONTEXT}.fail("${MARK}") }`;
}

function failingByAll(probes: readonly string[]): string {
  const marked = `e.message += " ${MARK}"; e.stack += " ${MARK}"; throw e`;
  return `try { ${eachInTurn(probes.length > 0 ? probes : [BARE], () => 'catch (e)')} } catch (e) { ${marked} }`;
}

/** `atOnce` is for runners whose assertions do not throw, and whose tests may be over before their bodies are. */
function trapIn({ body, context, plan }: Test, probes: readonly string[], atOnce: boolean): Insertion[] {
  const usable = probes.filter((probe) => context || !probe.includes(CONTEXT));
  const withContext = (code: string): string => `(function (${CONTEXT}) { ${code} })(${context ?? ''});`;
  const open = body.isBlock ? '' : 'return ';
  if (atOnce && context) {
    const failure = withContext(throughContext(failingByAll(usable)));
    // A test that ended one assertion early could leave a server running, and so hang its file.
    if (plan) {
      return [
        { at: plan.start, text: '1 + (' },
        { at: plan.end, text: ')' },
        { at: plan.after, text: `;${failure}` },
      ];
    }
    return [
      { at: body.start, text: `{ ${failure} ${open}` },
      { at: body.end, text: ' }' },
    ];
  }
  const fail = withContext(failingByAll(usable));
  return [
    { at: body.start, text: `{ let ${MARK}ok = true; try { ${open}` },
    { at: body.end, text: ` } catch (e) { ${MARK}ok = false; throw e } finally { if (${MARK}ok) ${fail} } }` },
  ];
}

export const failing: Failing = {
  bare: BARE,
  reaches:
    /mocha|vitest|\b(?:jest|expect|process|global|globalThis|eval|Proxy|prototype|_load|cache)\b|["'`](?:node:)?(?:test|assert|chai|tape?|module|fs)\b/g,
  read(root, file) {
    const bindings = bindingsIn(root);
    const tests = testsIn(root, bindings);
    const contexts = new Set(tests.length > 0 ? tests.flatMap(({ context }) => context ?? []) : []);
    const sites = sitesIn(root, bindings, contexts);
    const helping = tests.length > 0 ? sites : sitesIn(root, bindings, new Set(['t']));
    const atOnce = sites.some((site) => probeOf(site).startsWith(CONTEXT) && !probeOf(site).includes('.assert.'));
    const free = tests.filter(({ after }) => after !== undefined);
    const last = free.findLast(({ isConditional }) => !isConditional) ?? free.at(-1);
    const lastSite = sites.findLast(({ node }) => !ancestor(node, CONDITIONAL));
    const [end, afterLastSite] = [root.endIndex, lastSite && endOfStatement(lastSite.node)];
    const isModule = parts(root).some(({ type }) => type === 'import_statement');
    const isTyped = /\.[cm]?tsx?$/.test(file);
    const unchecked = (code: string): string => (isTyped ? `\n// @ts-ignore\n${code}\n` : code);
    const definitions = (probes: readonly string[]): Insertion[] => {
      const signature = isTyped ? '<T>(kind: number, value: T): T' : '(kind, value)';
      const record = `function ${MARK}${signature} { (${MARK}[kind] = ${MARK}[kind] || new Set()).add(value); return value }`;
      const load = isModule
        ? `import { createRequire as ${MARK}r } from "module"; function ${LOAD}(name) { return ${MARK}r("/")(name) }`
        : `function ${LOAD}(name) { return require(name) }`;
      const code = probes.some((probe) => probe.includes(LOAD)) ? `${record} ${load}` : record;
      return [{ at: end, text: `\n;${unchecked(code)}\n` }];
    };
    return {
      names: tests.map(({ name }) => name ?? ''),
      probes: [...new Set(sites.map(probeOf))],
      lends: [...new Set(helping.flatMap(({ lent, refused }) => (lent ? probeOf({ of: lent, refused }) : [])))],
      recording: recordingOf(sites),
      canaries(probes) {
        if (last?.after === undefined) return [];
        const ending = `if (typeof ${CONTEXT}.end === "function") ${CONTEXT}.end()`;
        const added = probes
          .filter((probe) => contexts.size > 0 || !probe.includes(CONTEXT))
          .map((probe, index) => {
            const rest = contexts.size > 0 ? `(${CONTEXT}) { ${throughContext(probe)} ${ending} }` : `() { ${probe} }`;
            return `${last.opening}" ${MARK}${index}", function ${rest});`;
          });
        return [{ at: last.after, text: `;${unchecked(added.join(' '))}` }, ...definitions(probes)];
      },
      trap: (probes) => [
        ...(isTyped ? [{ at: 0, text: '// @ts-nocheck\n' }] : []),
        ...tests.flatMap((test, index) => trapIn(test, rotated(probes, index), atOnce)),
        ...(tests.length > 0 ? [] : [{ at: afterLastSite ?? end, text: `\n;${failingByAll(probes)}\n` }]),
        ...definitions(probes),
      ],
    };
  },
};
