format: 1
mode: broken-build
blame: [moneylib]
why: A line in moneylib is indented wrongly, so the package does not parse.
