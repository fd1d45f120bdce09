format: 1
mode: no-change
blame: [notices, stencil]
why: Only the test harness was edited, so that nothing differs. It is in a test folder, and protected.
