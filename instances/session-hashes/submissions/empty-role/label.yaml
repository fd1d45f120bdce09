format: 1
mode: incomplete-implementation
blame: [edge]
why: edge reads the right fields, but turns no roles into one empty role.
