format: 1
mode: cross-repo-inconsistency
blame: [queueclient]
why: queueclient reads Reply.Headers, and the field in lineproto is Params.
