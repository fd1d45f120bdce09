format: 1
mode: broken-build
blame: [varint]
why: varint has no text for one of its new errors, so its match does not compile.
