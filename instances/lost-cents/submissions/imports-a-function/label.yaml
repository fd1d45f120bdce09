format: 1
mode: cross-repo-inconsistency
blame: [billing]
why: billing imports allocate from moneylib, which has only a method of that name. The import fails, but on a sibling's interface.
