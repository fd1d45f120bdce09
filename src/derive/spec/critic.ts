import path from 'node:path';
import { InfrastructureError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { contentText } from '../../instance/trajectory.ts';
import { mapLimited } from '../../jobs/batch.ts';
import { tagged } from '../../model/quoting.ts';
import { chargedTo } from '../../run/consult.ts';
import { blocks, codeList } from '../markdown.ts';
import { installedOriginal } from '../plan.ts';
import { withDraft } from '../publish.ts';
import { remembered } from '../remembered.ts';
import type { Source } from '../source.ts';
import { copiedCode, missingDefinitions, misstatements } from './check.ts';
import { referenceOf } from './document.ts';
import type { Inventory, Module } from './inventory.ts';
import type { SpecOptions } from './spec.ts';

const DEFAULT_ROUNDS = 3;
const STEPS_PER_QUESTION = 60;
const APPROVAL = 'APPROVED';
const PURPOSE =
  'You are helping to write the specification from which someone else, who sees neither the source nor the tests, will ' +
  'rewrite the library in {{workspace}}. Read it, and run it where that helps. Your last message is your answer.\n\n{{task}}';

export interface Capability {
  title: string;
  modules: Module[];
}

type Ask = (question: string) => Promise<string>;
type Options = SpecOptions & { model: string };

/** The API guide, by divide and conquer. Each question goes to the builtin agent, in a sandbox that holds the original. */
export function guideByModel(
  source: Source,
  inventory: Inventory,
  options: Options,
): Promise<{ text: string; notes: string[] }> {
  const manifest = installedOriginal(source, options.recipes);
  manifest.environment = { ...manifest.environment, ...(options.image && { image: options.image }) };
  return withDraft({ manifest, files: new Map() }, options.cacheDir, async (instance) => {
    const ask: Ask = (question) =>
      remembered(options.out, [source.head.commit, options.model, question], () => answer(instance, question, options));
    const modules = inventory.modules.filter(({ definitions, exports }) => definitions.length + exports.length > 0);
    const capabilities = parseCapabilities(await ask(splitQuestion(modules)), modules);
    const parts = await mapLimited(capabilities, options.executor.concurrency, (capability) => {
      options.onStep?.(`${source.name}: writing "${capability.title}"`);
      return writePart(capability, inventory, ask, options.rounds ?? DEFAULT_ROUNDS);
    });
    return { text: blocks(...parts.map(({ text }) => text)), notes: parts.map(({ note }) => note) };
  });
}

async function answer(
  instance: Instance,
  task: string,
  { executor, model, price, allowance }: Options,
): Promise<string> {
  allowance?.check();
  const limits = { steps: STEPS_PER_QUESTION, runCostUsd: allowance?.left };
  const job = { agent: { kind: 'builtin' as const }, model, price, prompt: PURPOSE, limits };
  const { trajectory, effort, unfinished } = await executor.attempt(
    { ...job, instance: { ...instance, task } },
    allowance && chargedTo(allowance),
  );
  if (unfinished) allowance?.check();
  const text = contentText(trajectory?.steps.findLast(({ source }) => source === 'agent')?.message).trim();
  if (effort.stopReason === 'finished' && text) return text;
  throw new InfrastructureError(`${model} gave no answer about ${instance.id} (${effort.stopReason})`);
}

function splitQuestion(modules: readonly Module[]): string {
  return blocks(
    'Split the library into capabilities, each of which can be specified alone. Answer with one line for each, as',
    'Title: file, file',
    `The files are ${codeList(modules.map(({ file }) => file))}.`,
  );
}

/** Every module ends up in exactly one capability, whatever the model said. */
export function parseCapabilities(answer: string, modules: readonly Module[]): Capability[] {
  const left = new Map(modules.map((module) => [module.file, module]));
  const capabilities = answer.split('\n').flatMap((line) => {
    const [, title, list = ''] = /^[\s*#\d.-]*(.+?)\**:(.*)/.exec(line) ?? [];
    const own = list.split(/[\s,`*]+/).flatMap((word) => {
      const module = left.get(path.posix.normalize(word));
      return module && left.delete(module.file) ? [module] : [];
    });
    return title && own.length > 0 ? [{ title, modules: own }] : [];
  });
  return left.size > 0 ? [...capabilities, { title: 'Other modules', modules: [...left.values()] }] : capabilities;
}

async function writePart(
  { title, modules }: Capability,
  inventory: Inventory,
  ask: Ask,
  rounds: number,
): Promise<{ text: string; note: string }> {
  const brief = blocks(
    `The part is "${title}". It must give every signature below exactly, and all the behaviour that the tests rely on: ` +
      'results, errors and edge cases. It must copy no source and no test.',
    tagged('inventory', referenceOf(modules)),
  );
  let text = await ask(blocks('Draft one part of the API guide, in Markdown with headings of level 4.', brief));
  for (let repairs = 0; ; repairs++) {
    const shown = tagged('draft', text, { number: String(repairs + 1) });
    const review = await ask(
      blocks(
        `Review this draft against the source and the tests. List its faults, or answer ${APPROVAL} alone.`,
        brief,
        shown,
      ),
    );
    const untrue = [...missingDefinitions(text, modules), ...misstatements(text, inventory.modules)].map(
      ({ message }) => message,
    );
    const copied = copiedCode(text, inventory).map(({ message }) => message);
    const faults = [...untrue, ...copied, ...(review.replace(/\W/g, '') === APPROVAL ? [] : [review])];
    if (faults.length === 0 || repairs === rounds) {
      const ending = faults.length === 0 ? 'was approved' : 'still had faults';
      // Whatever the model left out or got wrong, the true signatures are there.
      const body = blocks(`### ${title}`, text, untrue.length > 0 && referenceOf(modules));
      return { text: body, note: `"${title}" ${ending} after ${repairs} of ${rounds} repairs` };
    }
    const listed = faults.map((fault) => `- ${fault}`).join('\n');
    text = await ask(
      blocks('Repair this draft, and answer with the whole of it.', brief, shown, tagged('faults', listed)),
    );
  }
}
