format: 1
mode: cross-repo-inconsistency
blame: [shipper]
why: shipper takes two results from BrokerError.RetryAfter, and queueclient returns one.
