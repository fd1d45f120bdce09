format: 1
mode: invalid-patch
blame: [archiver]
why: The patch for archiver removes a line that the base does not have.
