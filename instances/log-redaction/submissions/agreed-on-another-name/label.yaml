format: 1
mode: incomplete-implementation
blame: [checkout, logkit]
why: Both sides agree on showLast, but the task asks for keepLast, so the tests of logkit fail.
