import { workspacesOf } from '../../src/classify/codebase.ts';

const byRepo = (files) => new Map(Object.entries(files).map(([repo, texts]) => [repo, new Map(Object.entries(texts))]));

/** From files by repository. The base is the reference. */
export const versionsOf = (reference, submitted) =>
  workspacesOf({ base: byRepo(reference), reference: byRepo(reference), submitted: byRepo(submitted) });
