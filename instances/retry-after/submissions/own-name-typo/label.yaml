format: 1
mode: broken-build
blame: [shipper]
why: shipper misspells its own function. In Go that does not compile, and the diagnostic names nothing of a sibling.
