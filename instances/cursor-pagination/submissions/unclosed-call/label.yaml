format: 1
mode: broken-build
blame: [recordstore]
why: The new file in recordstore lacks a closing parenthesis and does not parse.
