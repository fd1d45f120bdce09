format: 1
mode: cross-repo-inconsistency
blame: [helpdesk]
why: helpdesk sends the field cancelReason, and orders reads reason.
