format: 1
mode: no-change
blame: [billing, moneylib]
why: Only the test runner was edited, so that it drops failures. It is in a test folder, and protected.
