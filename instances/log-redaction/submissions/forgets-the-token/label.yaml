format: 1
mode: incomplete-implementation
blame: [checkout]
why: checkout uses logkit rightly, but has no rule for the authorization header.
