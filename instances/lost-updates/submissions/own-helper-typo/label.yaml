format: 1
mode: incomplete-implementation
blame: [inventory]
why: inventory misspells its own helper in a handler. It starts, and answers 500, but the fault is inside one repository.
