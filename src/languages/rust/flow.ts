import type { Flow } from '../shared/flow.ts';

export const flow: Flow = {
  bindings: {
    let_declaration: ['pattern', 'value'],
    let_condition: ['pattern', 'value'],
    assignment_expression: ['left', 'right'],
    for_expression: ['pattern', 'value'],
  },
  literals: ['array_expression'],
  functions: ['closure_expression'],
  arguments: 'arguments',
};
