import { trajectorySchema } from '../instance/trajectory.ts';

export const STORED_FORMATS = { trajectory: trajectorySchema };
