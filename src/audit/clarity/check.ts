import { holdsBehaviour, isGenerated } from '../../analysis/file-roles.ts';
import { type Reliance, reliancesOf } from '../../analysis/reliances/index.ts';
import { sourceOf } from '../../analysis/source.ts';
import { phrase } from '../../analysis/wording.ts';
import { isBuiltIn } from '../../classify/spelling.ts';
import { distinct } from '../../common/collections.ts';
import { remember } from '../../common/memory.ts';
import { oneLine } from '../../common/text.ts';
import type { Checked, Finding } from '../audit-record.ts';
import type { Material } from '../material.ts';
import { withExecution } from './executed.ts';
import { pastedSolution, solutionInSiblings } from './leaks.ts';
import { linksToSolution } from './links.ts';
import { type Prober, probesOf, type Sources } from './probes/index.ts';

/** Whether the evidence is enough to fault a task. With only fragments of the base, a key or a value may well be an old one. */
function isSure({ kind, identifier, offer, origin, isDoubtful }: Reliance, fragments: boolean): boolean {
  if (isDoubtful || (offer?.as === 'read' && isBuiltIn(identifier))) return false;
  if (!fragments) return true;
  return kind === 'name' ? Boolean(offer?.definition || !origin.outline) : !['status', 'value', 'error'].includes(kind);
}

function unstated(reliances: readonly Reliance[], { task, base, fragments }: Material): Reliance[] {
  const sure = reliances.filter((each) => isSure(each, fragments) && !each.isStatedIn(task));
  // Searching the base is slow, and a name gets the same answer wherever it is used.
  const isKnown = (each: Reliance): boolean =>
    each.kind === 'name' ? remember(sure, each.identifier, () => each.isKnownFrom(base)) : each.isKnownFrom(base);
  const missing = sure.filter((each) => !isKnown(each));
  const isWording = ({ kind }: Reliance): boolean => kind === 'message' || kind === 'value';
  const isPartOf = ({ identifier: part }: Reliance, { identifier: whole }: Reliance): boolean =>
    whole.length > part.length && phrase(whole).includes(phrase(part));
  const wholes = missing.filter(
    (part) => !isWording(part) || !missing.some((whole) => isWording(whole) && isPartOf(part, whole)),
  );
  // That the task speaks of no failure is one finding, however many errors there are.
  const firstOfAny = wholes.find(({ isAnyError }) => isAnyError);
  const findings = wholes.filter((each) => !each.isAnyError || each === firstOfAny);
  return distinct(findings, ({ identifier }) => identifier);
}

/** A word of the task that differs from the name only in case or separators. */
function nearSpelling(name: string, task: string): string | undefined {
  const bare = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');
  return task.match(/[\w-]+/g)?.find((word) => bare(word) === bare(name));
}

function findingOf({ kind, identifier, test, line, origin }: Reliance, task: string): Finding {
  const nearly = kind === 'name' ? nearSpelling(identifier, task) : undefined;
  const gap = nearly
    ? `The task has only "${nearly}".`
    : kind === 'error'
      ? 'The task does not name it.'
      : 'Neither the task nor the base code mentions it.';
  const where = `${test.repo}/${test.file}:${line}`;
  return {
    kind: `unstated-${kind}`,
    // A header's name, or a word that starts a sentence, is commonly put in lower case. Custom may dictate a class of error.
    severity: kind === 'error' || nearly?.toLowerCase() === identifier ? 'note' : 'fault',
    text: `${where} relies on the ${kind} "${oneLine(identifier, 200)}", which ${origin.repo}/${origin.file} introduces. ${gap}`,
    identifier,
    repo: test.repo,
    file: test.file,
    line,
  };
}

export async function sourcesOf({ reference, tests }: Material): Promise<Sources> {
  return {
    reference: await Promise.all(reference.filter(({ file }) => holdsBehaviour(file)).map(sourceOf)),
    tests: await Promise.all(tests.filter(({ file }) => !isGenerated(file)).map(sourceOf)),
  };
}

/** Whether the task says all that the hidden tests demand, and no more than that. Without a prober, nothing is run. */
export async function checkClarity(material: Material, prober?: Prober): Promise<Checked> {
  const sources = await sourcesOf(material);
  const { reference, tests } = sources;
  const reliances = reliancesOf(reference, tests);
  const findings = [
    ...unstated(reliances, material).map((each) => findingOf(each, material.task)),
    ...reference.flatMap((source) => pastedSolution(source, material.task)),
    ...solutionInSiblings(reference, material),
    ...linksToSolution(material),
  ];
  if (material.task.trim() === '') {
    findings.unshift({ kind: 'no-task', severity: 'fault', text: 'The task is empty.', file: 'task.md' });
  }
  return prober ? withExecution(findings, await probesOf(material, sources, reliances), prober) : { findings };
}
