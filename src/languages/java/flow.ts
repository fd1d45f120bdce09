import type { Flow } from '../shared/flow.ts';

export const flow: Flow = {
  bindings: {
    variable_declarator: ['name', 'value'],
    assignment_expression: ['left', 'right'],
    enhanced_for_statement: ['name', 'value'],
  },
  literals: ['array_initializer'],
  functions: ['lambda_expression'],
  arguments: 'argument_list',
};
