format: 1
mode: missed-repository
blame: [checkout]
why: logkit is right. The only edit in checkout is to a protected test, so it counts as untouched.
