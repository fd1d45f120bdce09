format: 1
mode: broken-build
blame: [checkout]
why: The rules in checkout lack a comma and do not parse.
