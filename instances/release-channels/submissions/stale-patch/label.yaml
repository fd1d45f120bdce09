format: 1
mode: invalid-patch
blame: [verspec]
why: The patch for verspec removes a line that the base does not have.
