format: 1
mode: incomplete-implementation
blame: [stencil]
why: stencil does not escape quotation marks, which its own test notices.
