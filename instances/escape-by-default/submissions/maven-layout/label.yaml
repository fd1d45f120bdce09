format: 1
mode: invalid-patch
blame: [notices]
why: The patch for notices edits a file under src/main/java, which does not exist.
