import { auditSchema } from './audit-record.ts';
import { bankSchema } from './judge/bank.ts';
import { labelSchema } from './labels.ts';
import { ledgerSchema } from './solvable/ledger.ts';

export const STORED_FORMATS = {
  audit: auditSchema,
  'audit-bank': bankSchema,
  'audit-label': labelSchema,
  'blind-trials': ledgerSchema,
};
