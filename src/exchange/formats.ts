import { datasetRowSchema } from './dataset/row.ts';

export const STORED_FORMATS = { 'dataset-row': datasetRowSchema };
