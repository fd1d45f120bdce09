format: 1
mode: cross-repo-inconsistency
blame: [helpdesk]
why: helpdesk posts to /orders/:id/cancellation, and orders serves /orders/:id/cancel.
