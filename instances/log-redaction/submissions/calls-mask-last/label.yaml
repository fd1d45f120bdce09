format: 1
mode: cross-repo-inconsistency
blame: [checkout]
why: checkout calls logkit.maskLast, and logkit offers keepLast.
