format: 1
mode: incomplete-implementation
blame: [varint]
why: varint refuses padded numbers, but still wraps those that are too large.
