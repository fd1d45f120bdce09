format: 1
mode: broken-build
blame: [mailer]
why: mailer passes bytes where the standard library wants a string, so it does not compile.
