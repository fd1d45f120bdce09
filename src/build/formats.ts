import { buildRecordSchema } from './instance-folder.ts';
import { recipesSchema } from './recipes.ts';

export const STORED_FORMATS = { build: buildRecordSchema, recipes: recipesSchema };
