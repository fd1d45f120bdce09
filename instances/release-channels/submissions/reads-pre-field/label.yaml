format: 1
mode: cross-repo-inconsistency
blame: [updater]
why: updater reads the field pre, which Version in verspec does not have.
