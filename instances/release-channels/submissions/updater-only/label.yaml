format: 1
mode: missed-repository
blame: [verspec]
why: updater is right, and verspec was left untouched.
