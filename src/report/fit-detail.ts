import { fairLimit, shorten } from '../common/text.ts';
import type { TrialDetail } from './trial-detail.ts';

/** Roughly what a listed test or step needs to be worth listing. */
const ITEM_CHARACTERS = 400;
const SHORTEST_TEXT = 80;

function mapTexts(detail: TrialDetail, change: (text: string) => string): TrialDetail {
  return {
    ...detail,
    problems: detail.problems.map((problem) => ({ ...problem, log: change(problem.log) })),
    failing: detail.failing.map((test) => ({ ...test, message: change(test.message) })),
    steps: detail.steps.map((step) => ({
      ...step,
      message: change(step.message),
      reasoning: change(step.reasoning),
      calls: step.calls.map(({ name, input, output }) => ({ name, input: change(input), output: change(output) })),
    })),
    log: change(detail.log),
  };
}

/** Cut at the end only: after a gap in the middle, its line numbers would be wrong. */
export function shortenPatch(patch: string, limit: number): string {
  if (patch.length <= limit) return patch;
  const kept = patch.slice(0, patch.lastIndexOf('\n', limit) + 1);
  return `${kept}… ${patch.length - kept.length} characters left out …\n`;
}

/** A detail of about `budget` characters at most, half of them for its patches. */
export function fitDetail(whole: TrialDetail, budget: number): TrialDetail {
  const items = Math.max(4, Math.floor(budget / ITEM_CHARACTERS / 2));
  const { steps } = whole;
  const listed = {
    ...whole,
    notices: whole.notices.slice(0, items),
    failing: whole.failing.slice(0, items),
    steps: steps.length > items ? [...steps.slice(0, items >> 1), ...steps.slice(-(items >> 1))] : steps,
  };
  const lengths: number[] = [];
  mapTexts(listed, (text) => {
    lengths.push(text.length);
    return text;
  });
  const textLimit = Math.max(SHORTEST_TEXT, fairLimit(lengths, budget / 2));
  const patchLimit = fairLimit(
    whole.patches.map(({ patch }) => patch.length),
    budget / 2,
  );
  const lostItems = steps.length > items || whole.failing.length > items || whole.notices.length > items;
  if (!lostItems && !Number.isFinite(patchLimit) && lengths.every((length) => length <= textLimit)) return whole;
  return {
    ...mapTexts(listed, (text) => shorten(text, textLimit)),
    patches: whole.patches.map(({ repo, patch }) => ({ repo, patch: shortenPatch(patch, patchLimit) })),
    notices: [...listed.notices, 'Shortened to keep this page small. "lockstep show --full" prints all of it.'],
  };
}
