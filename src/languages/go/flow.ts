import type { Flow } from '../shared/flow.ts';

export const flow: Flow = {
  bindings: {
    short_var_declaration: ['left', 'right'],
    assignment_statement: ['left', 'right'],
    var_spec: ['name', 'value'],
    range_clause: ['left', 'right'],
  },
  literals: [],
  functions: ['func_literal'],
  arguments: 'argument_list',
};
