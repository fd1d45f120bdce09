format: 1
mode: cross-repo-inconsistency
blame: [varint]
why: The test program replies with fail and the reason, and conformance expects error and the reason.
