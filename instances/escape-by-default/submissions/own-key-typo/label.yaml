format: 1
mode: incomplete-implementation
blame: [notices]
why: notices fills its own template with the key items, where the placeholder is list. The error comes from stencil, but both names are in notices.
