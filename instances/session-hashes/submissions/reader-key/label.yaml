format: 1
mode: cross-repo-inconsistency
blame: [edge]
why: edge looks under session:v2, and accounts writes under sessions:v2.
