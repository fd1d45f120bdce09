import { parseArgs } from 'node:util';

const FLAGS = {
  before: { type: 'string' },
  'page-size': { type: 'string', default: '100' },
  offset: { type: 'string', default: '0' },
};

export function parseOptions(args) {
  const { values } = parseArgs({ args, options: FLAGS });
  if (!/^\d{4}-\d\d-\d\d$/.test(values.before ?? '')) throw new Error('--before needs a day such as 2024-01-31');
  return { before: values.before, pageSize: Number(values['page-size']), offset: Number(values.offset) };
}
