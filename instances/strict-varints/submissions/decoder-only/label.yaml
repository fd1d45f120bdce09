format: 1
mode: missed-repository
blame: [conformance]
why: varint is right, and conformance was left untouched.
