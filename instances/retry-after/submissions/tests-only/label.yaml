format: 1
mode: no-change
blame: [lineproto, queueclient, shipper]
why: Only a test file was edited, and that is protected.
