format: 1
mode: cross-repo-inconsistency
blame: [inventory]
why: inventory answers a stale write with 409, and scanner looks for 412.
