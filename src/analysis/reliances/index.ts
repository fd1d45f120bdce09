import { sharedModules, sharedRoutes, sharedStatuses } from './addresses.ts';
import { sharedErrors } from './errors.ts';
import { sharedWording } from './messages.ts';
import { sharedNames } from './names.ts';
import type { Finder } from './reliance.ts';

export type { Reliance } from './reliance.ts';

/** What these tests rely on in the reference, whether or not the task or the base code has it. Nothing is run. */
export const reliancesOf: Finder = (reference, tests) =>
  [sharedModules, sharedRoutes, sharedNames, sharedStatuses, sharedWording, sharedErrors].flatMap((find) =>
    find(reference, tests),
  );
