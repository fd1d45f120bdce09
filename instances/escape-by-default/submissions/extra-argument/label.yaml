format: 1
mode: cross-repo-inconsistency
blame: [notices]
why: notices passes a second argument to the constructor of Template, which takes one.
