format: 1
mode: cross-repo-inconsistency
blame: [accounts]
why: accounts writes the field userId, and edge reads user_id.
