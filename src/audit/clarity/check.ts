import { holdsBehaviour, isGenerated } from '../../analysis/file-roles.ts';
import { oneLine } from '../../common/text.ts';
import type { Checked, Finding } from '../audit-record.ts';
import type { Material } from '../material.ts';
import { unstatedModules, unstatedRoutes, unstatedStatuses } from './addresses.ts';
import { unstatedErrors, unstatedFailures } from './errors.ts';
import { pastedSolution, solutionInSiblings } from './leaks.ts';
import { linksToSolution } from './links.ts';
import { unstatedMessages } from './messages.ts';
import { unstatedNames } from './names.ts';
import { type Reliance, sourceOf } from './source.ts';

const FINDERS = [
  unstatedModules,
  unstatedRoutes,
  unstatedNames,
  unstatedStatuses,
  unstatedMessages,
  unstatedErrors,
  unstatedFailures,
];

function findingOf({ kind, identifier, test, line, origin, nearly }: Reliance): Finding {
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

/** Whether the task says all that the hidden tests demand, and no more than that. Nothing is run. */
export async function checkClarity(material: Material): Promise<Checked> {
  const reference = await Promise.all(material.reference.filter(({ file }) => holdsBehaviour(file)).map(sourceOf));
  const tests = await Promise.all(material.tests.filter(({ file }) => !isGenerated(file)).map(sourceOf));
  const reliances = new Map<string, Reliance>();
  for (const reliance of FINDERS.flatMap((find) => find(reference, tests, material))) {
    if (!reliances.has(reliance.identifier)) reliances.set(reliance.identifier, reliance);
  }
  const findings = [
    ...[...reliances.values()].map(findingOf),
    ...(await pastedSolution(material)),
    ...(await solutionInSiblings(material)),
    ...linksToSolution(material),
  ];
  if (material.task.trim() === '') {
    findings.unshift({ kind: 'no-task', severity: 'fault', text: 'The task is empty.', file: 'task.md' });
  }
  return { findings };
}
