format: 1
mode: incomplete-implementation
blame: [moneylib]
why: moneylib gives the spare cents to the first shares, not to those that lost most.
