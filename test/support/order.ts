import { BaseSequencer } from 'vitest/node';

/** Files that take long, or whose time is spent waiting. Begun late, one would leave the other cores idle. */
const SLOW = [
  'jobs/remote',
  'instances/bundled',
  'evaluate/forgery',
  'run/agents',
  'languages/java/gradle',
  'languages/java/maven',
  'languages/python/build',
  'faults/kills',
  'build/npm',
  'sandbox/patched-services',
  'languages/javascript/runners',
  'derive/spec',
  'run/challenge',
  'cli/demo-and-doctor',
  'languages/hangs',
];

/** Without times from an earlier run, vitest takes the largest files first, and those are seldom the slowest. */
export class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => {
      const index = SLOW.findIndex((name) => moduleId.endsWith(`/test/${name}.test.ts`));
      return index < 0 ? SLOW.length : index;
    };
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
