format: 1
mode: incomplete-implementation
blame: [queueclient, shipper]
why: queueclient does not wrap its errors, and shipper does not cap its backoff. Each fails a test of its own.
