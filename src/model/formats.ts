import { trajectorySchema } from '../instance/trajectory.ts';
import { pricesFileSchema } from './prices.ts';

export const STORED_FORMATS = { trajectory: trajectorySchema, prices: pricesFileSchema };
