import { type BuiltIns, listed } from '../shared/diagnostics.ts';

export const builtIns: BuiltIns = {
  everyday: [],
  methods: listed(`Error String Unwrap Read Write WriteString Close Bytes Len Lock Unlock Seconds Milliseconds Minutes
    Hours Round Truncate Format Before After Equal IsZero Unix Done`),
};
