import { codeOnly } from '../../analysis/comments.ts';
import { holdsBehaviour } from '../../analysis/file-roles.ts';
import { outlineOf } from '../../analysis/outline.ts';
import { readTree } from '../../analysis/parse.ts';
import { withoutSpace } from '../../analysis/wording.ts';
import { behaviourOf } from '../behaviour.ts';
import { applyEdits, blocksOf } from '../blocks.ts';
import type { FileChange, Material } from '../material.ts';
import { demandFinder } from './demands.ts';
import { type Context, Planner, type Variant } from './planner.ts';
import { functionNames, sitesOf } from './sites.ts';

const GENERATED_MARK = /@generated|do not edit|auto-?generated/i;

async function codeIn(file: string, text = ''): Promise<string> {
  return codeOnly(file, text, await outlineOf(file, text));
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
  const oldFunctions = await functionNames(file, before);
  const planned = new Planner(change, await codeIn(file, after), blocks, sites, context).plan(oldFunctions);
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
    (await Promise.all(changes.map((change) => codeIn(change.file, change[version])))).join('\n');
  const context = {
    findDemand: demandFinder(task),
    oldCode: withoutSpace(await codeOf('before')),
    newCode: await codeOf('after'),
  };
  const variants: Variant[][] = [];
  for (const change of changes) variants.push(await variantsIn(change, context));
  return variants.flat();
}
