format: 1
mode: missed-repository
blame: [moneylib]
why: billing is right, and moneylib was left untouched.
