format: 1
mode: incomplete-implementation
blame: [billing]
why: billing reads line.amount, but its own Line has price. Only joining tests fail, and the fault is inside one repository.
