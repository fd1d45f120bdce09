format: 1
mode: cross-repo-inconsistency
blame: [conformance]
why: For its new cases conformance runs the test program with decode-strict, and the program offers only decode.
