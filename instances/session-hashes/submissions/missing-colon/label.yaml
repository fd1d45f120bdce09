format: 1
mode: broken-build
blame: [accounts]
why: A loop in accounts lacks its colon, so the module does not parse.
