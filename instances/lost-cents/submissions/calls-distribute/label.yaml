format: 1
mode: cross-repo-inconsistency
blame: [billing]
why: billing calls Money.distribute, and moneylib offers allocate.
