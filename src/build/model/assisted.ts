import { EXIT } from '../../instance/errors.ts';
import { isKept, type Verification } from '../../instance/verification.ts';
import type { ModelClient } from '../../model/client.ts';
import { type Design, type Draft, type DraftOptions, draftInstance } from '../draft.ts';
import { during, StepFailure } from '../outcome.ts';
import type { Recipes } from '../recipes.ts';
import { type TryOptions, tryReference, trySetup, tryVerify } from '../try-out.ts';
import { proposeRecipes, withRepairs } from './repair.ts';
import { proposeTests, type WrittenTest, withTests } from './write-tests.ts';

const MAX_REPAIRS = 3;
const MAX_TEST_PROPOSALS = 3;

export interface AssistOptions extends DraftOptions, TryOptions {
  model: ModelClient;
  signal?: AbortSignal;
}

interface Working {
  design: Design;
  draft: Draft;
  isRepaired: boolean;
}

/** Whatever a model had a hand in is marked in the instance's metadata, and counts only if `verify` keeps it. */
export async function draftWithModel(design: Design, options: AssistOptions): Promise<Draft> {
  if (design.parts.every(({ tests }) => tests.length === 0)) return draftWithWrittenTests(design, options);
  const { draft, isRepaired } = await repairUntilWorking(design, options, tryReference);
  if (!isRepaired) return draft;
  const verification = await tryVerify(draft, options);
  // Asking again now would only search for an environment that gives the verdict we hope for.
  if (!isKept(verification.verdict)) throw rejection('the repaired environment', verification);
  return draft;
}

function rejection(what: string, { verdict, reason }: Verification): StepFailure {
  const exitCode = verdict === 'error' ? EXIT.infrastructure : EXIT.done;
  return new StepFailure('verify', `verify did not accept ${what}: ${verdict}. ${reason}`, '', exitCode);
}

async function repairUntilWorking(
  original: Design,
  options: AssistOptions,
  check: (draft: Draft, options: TryOptions) => Promise<unknown>,
): Promise<Working> {
  const { model, signal } = options;
  let design = original;
  let earlier: Recipes = {};
  for (let repairs = 0; ; repairs++) {
    let draft: Draft | undefined;
    try {
      draft = await during('plan', () => draftInstance(design, options));
      await check(draft, options);
      return { design, draft, isRepaired: repairs > 0 };
    } catch (failure) {
      signal?.throwIfAborted();
      if (!(failure instanceof StepFailure) || !failure.isRepairable || repairs === MAX_REPAIRS) throw failure;
      earlier = await during(failure.step, () => proposeRecipes(model, original, { draft, failure, earlier }, signal));
      const metadata = { ...original.metadata, environmentRepairedBy: model.model };
      design = { ...original, recipes: withRepairs(original.recipes, earlier), metadata };
    }
  }
}

async function draftWithWrittenTests(original: Design, options: AssistOptions): Promise<Draft> {
  const { model } = options;
  let base = { ...original, metadata: { ...original.metadata, testsWrittenBy: model.model } };
  let rejected: { files: WrittenTest[]; reason: string } | undefined;
  for (let proposals = 1; ; proposals++) {
    const files = await during('split', () => proposeTests(model, original, { ...options, rejected }));
    const parts = original.parts.map((part) => withTests(part, files));
    // A suite that cannot report is most likely the new tests' fault, so only installing is repaired here.
    const { design, draft } = await repairUntilWorking({ ...base, parts }, options, trySetup);
    base = { ...base, recipes: design.recipes, metadata: { ...base.metadata, ...design.metadata } };
    const verification = await tryVerify(draft, options);
    if (isKept(verification.verdict)) return draft;
    const failure = rejection("the model's tests", verification);
    if (proposals === MAX_TEST_PROPOSALS || verification.verdict === 'error') throw failure;
    const roles = Object.entries(verification.tests).filter(([, { role }]) => role !== 'guard');
    rejected = { files, reason: `${failure.message}\n${JSON.stringify(Object.fromEntries(roles.slice(0, 40)))}` };
  }
}
