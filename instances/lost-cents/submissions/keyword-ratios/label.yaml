format: 1
mode: cross-repo-inconsistency
blame: [billing]
why: billing passes the keyword ratios, and the parameter in moneylib is weights.
