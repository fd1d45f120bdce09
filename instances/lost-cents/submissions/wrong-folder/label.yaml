format: 1
mode: invalid-patch
blame: [moneylib]
why: The patch for moneylib edits src/moneylib/money.py, which does not exist.
