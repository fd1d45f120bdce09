format: 1
mode: cross-repo-inconsistency
blame: [shipper]
why: shipper calls queueclient.RetryDelay, which queueclient does not offer. It does not compile, but on a sibling's interface.
