import type { Flow } from '../shared/flow.ts';

export const flow: Flow = {
  bindings: {
    assignment: ['left', 'right'],
    named_expression: ['name', 'value'],
    for_statement: ['left', 'right'],
    for_in_clause: ['left', 'right'],
  },
  literals: ['dictionary', 'list', 'set', 'dictionary_comprehension', 'list_comprehension'],
  functions: ['lambda'],
  arguments: 'argument_list',
  initialiser: '__init__',
};
