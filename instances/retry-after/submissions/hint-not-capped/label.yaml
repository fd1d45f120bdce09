format: 1
mode: incomplete-implementation
blame: [shipper]
why: shipper reads the hint rightly, but does not cap it.
