import { presetsFileSchema } from './presets.ts';

export const STORED_FORMATS = { presets: presetsFileSchema };
