import { withoutSpace } from '../../analysis/wording.ts';
import { oneLine } from '../../common/text.ts';
import type { Edit } from '../../languages/shared/syntax.ts';
import { type Block, contains, hunksOf, type Span, undo } from '../blocks.ts';
import type { FileChange } from '../material.ts';
import type { demandFinder } from './demands.ts';
import type { FunctionSite, Site, Sites } from './sites.ts';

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

export interface Context {
  findDemand: ReturnType<typeof demandFinder>;
  /** Of all changed files, before the change and without spaces. */
  oldCode: string;
  newCode: string;
}

/** They only put a value into words, for people. */
const FOR_DISPLAY = /^(__repr__|__str__|toString|String|GoString|Error|fmt|inspect|hashCode|__hash__)$/;
const SHORTEST_MOVE = 60;
/** Of extracted code's lines. The others take the function's parameters. */
const UNCHANGED_SHARE = 0.75;

function codeLines(text: string): string[] {
  return text
    .split('\n')
    .map(withoutSpace)
    .filter((line) => /\w/.test(line) && !/^(#|\/\/)/.test(line));
}

/** Plans the variants of one changed file. */
export class Planner {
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

  /** One call stands in place of code that is now that function's body. */
  private isExtracted(added: string, removed: string): boolean {
    const old = codeLines(removed);
    if (codeLines(added).length !== 1 || old.length === 0) return false;
    return this.sites.functions.some(({ name, start, end }) => {
      const body = codeLines(this.code.slice(start, end)).slice(1);
      const kept = old.filter((line) => body.includes(line));
      return added.includes(`${name}(`) && body.length <= old.length && kept.length >= UNCHANGED_SHARE * old.length;
    });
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
    const isWhole = scale !== 'statement' && !isDeletion && !this.isMoved(added) && !this.isExtracted(added, removed);
    return {
      ...this.trimmed(span),
      scale,
      change: this.change,
      edits: scale === 'file' ? null : blocks.map(undo),
      required: isWhole || demand !== undefined,
      description: isDeletion ? `"${oneLine(removed)}" is not removed` : `${subject} is left out ("${oneLine(added)}")`,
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
    const about = { required, description, identifier: name };
    return emptied ? [{ start, end, scale: 'function', change: this.change, edits: [emptied], ...about }] : [];
  }

  private ofSite(site: Site): Variant {
    const { start, end, edit, action } = site;
    const demand = action === 'replace' ? undefined : this.demandIn(site);
    const text = oneLine(this.code.slice(start, end));
    const altered = oneLine(this.code.slice(start, edit.start) + edit.text + this.code.slice(edit.end, end));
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
