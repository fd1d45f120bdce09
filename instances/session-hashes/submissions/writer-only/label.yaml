format: 1
mode: missed-repository
blame: [edge]
why: accounts is right, and edge, which now finds no session, was left untouched.
