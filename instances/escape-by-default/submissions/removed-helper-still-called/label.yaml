format: 1
mode: broken-build
blame: [notices]
why: notices removed its own escape method and still calls it, so it does not compile.
