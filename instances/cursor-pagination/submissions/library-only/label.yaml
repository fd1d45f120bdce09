format: 1
mode: missed-repository
blame: [archiver]
why: recordstore is right, and archiver was left untouched.
