format: 1
mode: invalid-patch
blame: [queueclient]
why: The patch for queueclient removes a line that the base does not have.
