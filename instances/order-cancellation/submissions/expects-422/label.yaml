format: 1
mode: cross-repo-inconsistency
blame: [helpdesk]
why: helpdesk expects 422 for a shipped order, and orders answers 409.
