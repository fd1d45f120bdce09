format: 1
mode: broken-build
blame: [stencil]
why: A statement in stencil lacks its semicolon.
