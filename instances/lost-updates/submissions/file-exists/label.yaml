format: 1
mode: invalid-patch
blame: [scanner]
why: The patch for scanner creates src/http.js, which is already there.
