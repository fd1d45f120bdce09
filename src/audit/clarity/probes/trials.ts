import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { distinct, groupBy } from '../../../common/collections.ts';
import { type Evaluation, statusOf } from '../../../instance/evaluation.ts';
import type { Patches } from '../../../instance/instance.ts';
import type { Executor } from '../../../jobs/executor.ts';
import { removeTree, sha256 } from '../../../store/files.ts';
import type { Workbench } from '../../../workspace/workbench.ts';
import { applyEdits } from '../../blocks.ts';
import type { Material } from '../../material.ts';
import { differing, evaluateVariant, patchWith } from '../../trying.ts';
import type { Alteration } from './probe.ts';
import type { Failures, Trials } from './search.ts';

/** How much of a failed build's log is searched for the names that it complains of. */
const LOG_END = 20_000;

export function failuresOf(evaluation: Evaluation, graded: readonly string[]): Failures {
  const steps = [
    ...evaluation.builds.filter(({ ok }) => !ok),
    ...evaluation.suites.filter(({ reported }) => !reported),
  ];
  const unloaded = Object.entries(evaluation.tests).filter(([, { unreached }]) => unreached);
  const otherwise = [
    ...steps.map(({ log }) => log.slice(-LOG_END)),
    ...unloaded.slice(0, 20).map(([, { message }]) => message),
  ];
  const reason = otherwise.join('\n');
  const failed = graded.filter((id) => statusOf(evaluation, id) !== 'passed');
  return new Map(failed.map((id) => [id, evaluation.tests[id]?.message ?? reason]));
}

export function trialsOn(
  { instance, repos }: Pick<Workbench, 'instance' | 'repos'>,
  material: Material,
  graded: readonly string[],
  executor: Executor,
  onEvaluated: () => void,
): Trials {
  const patchesOf = async (alterations: readonly Alteration[], side: keyof Alteration): Promise<Patches> => {
    const edits = alterations.flatMap((alteration) => alteration[side]);
    const patches: Patches = {};
    for (const repo of repos) {
      const files = new Map<string, Buffer>();
      for (const [{ file, text, repo: name }, own] of groupBy(edits, ({ source }) => source)) {
        const change = material[side].find((each) => each.repo === name && each.file === file);
        const inOrder = distinct(own, ({ start }) => `${start}`).sort((a, b) => a.start - b.start);
        if (name === repo.name) files.set(file, Buffer.from(applyEdits(text, inOrder), change?.encoding));
      }
      const part = side === 'tests' ? repo.hiddenTests : repo.reference;
      if (files.size > 0) patches[repo.name] = await patchWith(repo, part, files);
    }
    return patches;
  };
  const failuresIn = async (evaluating: Promise<Evaluation>): Promise<Failures> => {
    const evaluation = await evaluating;
    onEvaluated();
    return failuresOf(evaluation, graded);
  };

  return {
    plain: async (alterations) =>
      failuresIn(evaluateVariant(instance, executor, await patchesOf(alterations, 'reference'))),
    async agreeing(alteration) {
      const patches = Object.entries(await patchesOf([alteration], 'tests'));
      const dir = await mkdtemp(path.join(tmpdir(), 'lockstep-clarity-'));
      try {
        const altered = differing(
          instance,
          patches.map(([repo, patch]) => [repo, sha256(patch)]),
        );
        altered.tests = { ...instance.tests };
        for (const [repo, patch] of patches) {
          altered.tests[repo] = { form: 'patch', path: path.join(dir, `${repo}.patch`) };
          await writeFile(path.join(dir, `${repo}.patch`), patch);
        }
        return await failuresIn(evaluateVariant(altered, executor, await patchesOf([alteration], 'reference')));
      } finally {
        await removeTree(dir);
      }
    },
  };
}
