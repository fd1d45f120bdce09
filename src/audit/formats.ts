import { auditSchema } from './audit-record.ts';
import { bankSchema } from './judge/bank.ts';
import { labelSchema } from './labels.ts';

export const STORED_FORMATS = { audit: auditSchema, 'audit-bank': bankSchema, 'audit-label': labelSchema };
