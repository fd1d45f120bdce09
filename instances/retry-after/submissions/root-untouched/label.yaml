format: 1
mode: missed-repository
blame: [lineproto]
why: queueclient and shipper are right, and lineproto, where the hint is lost, was left untouched.
