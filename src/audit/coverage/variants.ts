import { readTree } from '../../syntax/outline.ts';
import { behaviourOf, codeOnly } from '../behaviour.ts';
import { applyEdits, type Block, blocksOf, contains, type Edit, hunksOf, type Span, undo } from '../blocks.ts';
import { holdsBehaviour } from '../file-roles.ts';
import type { FileChange, Material } from '../material.ts';
import { excerpt, withoutSpace } from '../wording.ts';
import { demandFinder } from './demands.ts';
import { type FunctionSite, type Site, type Sites, sitesOf } from './sites.ts';

/** From coarse to fine. What lies inside something that no test missed need not be tried. */
export const SCALES = ['file', 'hunk', 'function', 'statement', 'mutation'] as const;

/** The reference, with one thing in one file left out or altered. */
export interface Variant extends Span {
  scale: (typeof SCALES)[number];
  change: FileChange;
  /** Null puts the file back as it was. */
  edits: Edit[] | null;
  /** Whether it is a fault that no test notices it. */
  required: boolean;
  /** Follows "No test fails when". */
  description: string;
  identifier?: string;
}

/** They only put a value into words, for people. */
const FOR_DISPLAY = /^(__repr__|__str__|toString|String|GoString|Error|fmt|inspect|hashCode|__hash__)$/;
const GENERATED_MARK = /@generated|do not edit|auto-?generated/i;
const SHORTEST_MOVE = 60;

/** Plans the variants of one changed file. */
class Planner {
  constructor(
    private readonly change: FileChange,
    /** The new text without comments. */
    private readonly code: string,
    private readonly blocks: Block[],
    private readonly sites: Sites,
    private readonly context: Context,
  ) {}

  private isMoved(text: string): boolean {
    const shape = withoutSpace(text);
    return shape.length >= SHORTEST_MOVE && this.context.oldCode.includes(shape);
  }

  private demandIn({ start, end }: Span): string | undefined {
    const rest = [this.code.slice(0, start), this.code.slice(end), this.change.before].join('\n');
    return this.context.findDemand(this.code.slice(start, end), rest);
  }

  private nameOf(span: Span): string | undefined {
    const { functions } = this.sites;
    return (
      functions.findLast((site) => contains(site, this.trimmed(span))) ?? functions.find((site) => contains(span, site))
    )?.name;
  }

  private trimmed({ start, end }: Span): Span {
    const text = this.code.slice(start, end);
    return text.trim() ? { start: end - text.trimStart().length, end: start + text.trimEnd().length } : { start, end };
  }

  /** Code that was only deleted or moved adds no behaviour, unless the task asks for it to go. */
  private undone(scale: Variant['scale'], blocks: readonly Block[], subject: string): Variant {
    const span = { start: blocks[0]?.start ?? 0, end: blocks.at(-1)?.end ?? 0 };
    const added = blocks.map(({ start, end }) => this.code.slice(start, end)).join('');
    const removed = blocks.map((block) => block.removed).join('');
    const isDeletion = added.trim() === '';
    const demand = isDeletion ? this.context.findDemand(removed, this.context.newCode) : this.demandIn(span);
    const isWhole = scale !== 'statement' && !isDeletion && !this.isMoved(added);
    return {
      ...this.trimmed(span),
      scale,
      change: this.change,
      edits: scale === 'file' ? null : blocks.map(undo),
      required: isWhole || demand !== undefined,
      description: isDeletion ? `"${excerpt(removed)}" is not removed` : `${subject} is left out ("${excerpt(added)}")`,
      identifier: demand ?? this.nameOf(span),
    };
  }

  private ofFunction(site: FunctionSite, isNew: boolean): Variant[] {
    const { name, start, end, emptied } = site;
    if (!isNew) {
      const own = this.blocks.filter((block) => contains(site, this.trimmed(block)));
      return own.length > 0 ? [this.undone('function', own, `the change to ${name}`)] : [];
    }
    const required = !FOR_DISPLAY.test(name) && !this.isMoved(site.body);
    const description = `the new function ${name} does nothing`;
    return emptied
      ? [
          {
            start,
            end,
            scale: 'function',
            change: this.change,
            edits: [emptied],
            required,
            description,
            identifier: name,
          },
        ]
      : [];
  }

  private ofSite(site: Site): Variant {
    const { start, end, edit, action } = site;
    const demand = action === 'replace' ? undefined : this.demandIn(site);
    const text = excerpt(this.code.slice(start, end));
    const altered = excerpt(this.code.slice(start, edit.start) + edit.text + this.code.slice(edit.end, end));
    const descriptions = {
      remove: `"${text}" is left out`,
      skip: `"${text}" is never taken`,
      replace: `"${text}" becomes "${altered}"`,
    };
    const about = {
      required: demand !== undefined,
      description: descriptions[action],
      identifier: demand ?? this.nameOf(site),
    };
    return { start, end, scale: 'statement', change: this.change, edits: [edit], ...about };
  }

  plan(oldFunctions: ReadonlySet<string>): Variant[] {
    const { before, after } = this.change;
    const whole = before === undefined || after === undefined;
    const isAdded = ({ edit }: Site): boolean =>
      this.blocks.some((block) => contains(block, { ...edit, end: edit.start + 1 }));
    const fine = [
      ...[...this.sites.mutations, ...this.sites.statements].filter(isAdded).map((site) => this.ofSite(site)),
      ...(whole ? [] : this.blocks.map((block) => this.undone('statement', [block], 'a change'))),
    ];
    return [
      ...(whole
        ? [this.undone('file', this.blocks, 'the new file')]
        : hunksOf(this.blocks).map((hunk) => this.undone('hunk', hunk, 'a hunk'))),
      ...this.sites.functions.flatMap((site) => this.ofFunction(site, !oldFunctions.has(site.name))),
      ...fine.filter(({ required }) => required),
      ...fine.filter(({ required }) => !required).map((variant): Variant => ({ ...variant, scale: 'mutation' })),
    ];
  }
}

interface Context {
  findDemand: ReturnType<typeof demandFinder>;
  /** Of all changed files, before the change and without spaces. */
  oldCode: string;
  newCode: string;
}

export function textOf({ change, edits }: Variant): string | undefined {
  return edits ? applyEdits(change.after ?? '', edits) : change.before;
}

async function variantsIn(change: FileChange, context: Context): Promise<Variant[]> {
  const { file, before = '', after = '' } = change;
  const behaviour = await behaviourOf(file, after);
  if (GENERATED_MARK.test(after.slice(0, 400)) || behaviour === (await behaviourOf(file, before))) return [];
  const blocks = blocksOf(change);
  const sites = await sitesOf(file, after, ({ start, end }) =>
    blocks.some((block) => block.start < end && start <= block.end),
  );
  const oldFunctions = new Set((await sitesOf(file, before, () => true)).functions.map(({ name }) => name));
  const planned = new Planner(change, await codeOnly(file, after), blocks, sites, context).plan(oldFunctions);
  const seen = new Set<string>();
  return planned.filter(({ edits }) => !seen.has(JSON.stringify(edits)) && seen.add(JSON.stringify(edits)));
}

/** Whether trying it can show anything: it must alter behaviour, and still parse. */
export async function isWorthTrying(variant: Variant): Promise<boolean> {
  const { file, after = '' } = variant.change;
  const text = textOf(variant) ?? '';
  const isBroken = (source: string): Promise<boolean | undefined> => readTree(file, source, (root) => root.hasError);
  if ((await isBroken(text)) && !(await isBroken(after))) return false;
  return (await behaviourOf(file, text)) !== (await behaviourOf(file, after));
}

export async function variantsOf({ task, reference }: Material): Promise<Variant[]> {
  const changes = reference.filter(({ file }) => holdsBehaviour(file));
  const codeOf = async (version: 'before' | 'after'): Promise<string> =>
    (await Promise.all(changes.map((change) => codeOnly(change.file, change[version] ?? '')))).join('\n');
  const context = {
    findDemand: demandFinder(task),
    oldCode: withoutSpace(await codeOf('before')),
    newCode: await codeOf('after'),
  };
  const variants: Variant[][] = [];
  for (const change of changes) variants.push(await variantsIn(change, context));
  return variants.flat();
}
