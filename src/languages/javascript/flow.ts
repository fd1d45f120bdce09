import { escaped } from '../../common/text.ts';
import type { Flow } from '../shared/flow.ts';

export const flow: Flow = {
  bindings: {
    variable_declarator: ['name', 'value'],
    assignment_expression: ['left', 'right'],
    for_in_statement: ['left', 'right'],
  },
  literals: ['object', 'array'],
  functions: ['arrow_function', 'function_expression'],
  arguments: 'arguments',
  initialiser: 'constructor',
  // The body looks whether it was given.
  doesWithout(parameter, body) {
    const name = escaped(parameter);
    return new RegExp(
      String.raw`(typeof |if \(!?)${name}\b(?!\.)|\b${name} ?(\|\||&&|\?|[=!]==? ?(undefined|null))`,
    ).test(body);
  },
};
