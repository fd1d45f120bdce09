format: 1
mode: incomplete-implementation
blame: [archiver]
why: archiver misspells its own variable. Only joining tests fail, but the fault is inside one repository.
