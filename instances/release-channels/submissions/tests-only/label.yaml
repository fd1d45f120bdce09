format: 1
mode: no-change
blame: [updater, verspec]
why: Only a test file was edited, and that is protected.
