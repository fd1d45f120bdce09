format: 1
mode: incomplete-implementation
blame: [verspec]
why: verspec puts pre-releases first, but still compares their tags as text.
