format: 1
mode: missed-repository
blame: [notices]
why: stencil is right, and notices, which now escapes twice, was left untouched.
