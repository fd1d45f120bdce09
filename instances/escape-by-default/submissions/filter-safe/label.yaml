format: 1
mode: cross-repo-inconsistency
blame: [notices]
why: notices asks for the filter safe, and stencil offers raw.
