format: 1
mode: cross-repo-inconsistency
blame: [scanner]
why: scanner sends the tag in If-None-Match, and inventory reads If-Match.
