import { mentions } from '../../common/text.ts';
import type { Definition, Parameter } from '../../languages/shared/facts.ts';
import { cite, type Versions } from '../codebase.ts';
import { likeness } from '../spelling.ts';
import { type Crossing, crossings } from './crossings.ts';
import type { Mismatch } from './mismatch.ts';

const lastName = (argument: string): string => /^[&*]?[\w$.]*?([\w$]+)$/.exec(argument)?.[1] ?? '';

function isReordered(ours: readonly string[], theirs: readonly string[]): boolean {
  return ours.join('\n') !== theirs.join('\n') && ours.toSorted().join('\n') === theirs.toSorted().join('\n');
}

function shapeFault(argument: string, { name, keys }: Parameter): boolean {
  if (keys) return keys.includes(lastName(argument)) || /^["'`\d[]/.test(argument);
  return argument.startsWith('{') && mentions(argument.replace(/:[^,]*/g, ''), name);
}

/** How a call does not fit a definition, if it does not. */
function misfit({ call, source }: Crossing, { parameters = [], signature }: Definition): string | undefined {
  const positional = parameters.filter(({ rest, keywordOnly }) => !rest && !keywordOnly);
  const takes = (rest: Parameter['rest']): boolean => parameters.some((one) => one.rest === rest);
  const given = call.arguments.length;
  const unknown = call.keywords.find((keyword) => !parameters.some(({ name }) => name === keyword));
  if (unknown && !takes('keyword')) return `with ${unknown}=`;
  const filled = [...positional.slice(0, given).map(({ name }) => name), ...call.keywords];
  const lacking = parameters.some(({ name, optional }) => !optional && !filled.includes(name));
  if (lacking || (given > positional.length && !takes('positional')))
    return `with ${given} argument${given === 1 ? '' : 's'}`;
  const places = call.arguments.map((argument) =>
    positional.findIndex(({ name }) => likeness(name, lastName(argument)) === 1),
  );
  if (places.some((place, index) => place >= 0 && place !== index && place < given && places[place] !== place))
    return 'with its arguments in another order';
  if (positional.some((parameter, index) => shapeFault(call.arguments[index] ?? '', parameter)))
    return 'with arguments of another shape';
  return /\basync\b/.test(signature) && /=[^>]/.test(source) && !/await|\.then|=>/.test(source)
    ? 'without waiting for it'
    : undefined;
}

/** Where the reference passes an object of options, we pass one of its values bare. */
function unwrapped({ call }: Crossing, models: readonly Crossing[]): boolean {
  const fits = (model: Crossing): boolean =>
    call.arguments.some((ours, index) => {
      const theirs = model.call.arguments[index] ?? '';
      return (
        theirs.startsWith('{') &&
        (/^["'\d]/.test(ours) || (/^[\w$.]+$/.test(ours) && mentions(theirs.replace(/\.{3}[\w$.]+/g, ''), ours)))
      );
    });
  return models.length > 0 && models.every(fits);
}

function unlikeReference(crossing: Crossing, models: readonly Crossing[]): string | undefined {
  const sameCallee = models.filter((model) => parameterNames(model).join() === parameterNames(crossing).join());
  if (unwrapped(crossing, sameCallee)) return 'with arguments of another shape';
  return reordered(crossing, models) ? 'with its arguments in another order' : undefined;
}

const parameterNames = ({ callees }: Crossing): string[] => callees[0]?.parameters?.map(({ name }) => name) ?? [];

/** Names may not tell the order, but the reference does: one side has changed it and the other has not. */
function reordered(crossing: Crossing, models: readonly Crossing[]): boolean {
  const same = models.filter(({ call }) => call.arguments.join() === crossing.call.arguments.join());
  if (same.length > 0) return same.every((model) => isReordered(parameterNames(crossing), parameterNames(model)));
  return models.some(
    (model) =>
      isReordered(crossing.call.arguments, model.call.arguments) &&
      parameterNames(crossing).join() === parameterNames(model).join(),
  );
}

/** Calls into a sibling that do not fit what it defines, and that the reference does not make just so. */
export function wrongCalls({ submitted, reference, base }: Versions): Mismatch[] {
  const changed = new Map(
    [...base].map(([repo, code]) => [
      repo,
      [submitted, reference].flatMap((version) => version.get(repo)?.differences(code) ?? []),
    ]),
  );
  const expected = crossings(reference, changed);
  const faultOf = (crossing: Crossing): string | undefined => {
    const faults = crossing.callees.map((callee) => misfit(crossing, callee));
    return faults.every(Boolean) ? faults[0] : undefined;
  };
  return crossings(submitted, changed).flatMap((crossing): Mismatch[] => {
    const { repo, file, line, name, call, guessed } = crossing;
    const [callee] = crossing.callees;
    const models = expected.filter((model) => model.repo === repo && model.name === name);
    if (guessed && models.length === 0) return [];
    const fault = faultOf(crossing) ?? unlikeReference(crossing, models);
    if (!callee || !fault || models.some((model) => faultOf(model) === fault)) return [];
    const written = [...call.arguments, ...call.keywords.map((keyword) => `${keyword}=…`)].join(', ');
    const text = `${repo} calls ${name}(${written}) ${fault} (${cite(crossing)}); ${callee.repo} offers ${callee.signature} (${cite(callee)})`;
    return [{ kind: 'signature', repo, other: callee.repo, file, line, names: [name], text }];
  });
}
