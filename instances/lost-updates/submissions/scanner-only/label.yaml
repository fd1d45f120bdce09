format: 1
mode: missed-repository
blame: [inventory, microweb]
why: scanner is right, and both repositories behind it were left untouched.
