format: 1
mode: no-change
blame: [archiver, recordstore]
why: Only a test file was edited, and that is protected.
