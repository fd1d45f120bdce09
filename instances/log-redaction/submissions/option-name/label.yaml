format: 1
mode: cross-repo-inconsistency
blame: [checkout]
why: checkout passes the option redactions, and logkit reads redact. Nothing throws.
