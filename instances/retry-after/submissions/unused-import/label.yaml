format: 1
mode: broken-build
blame: [queueclient]
why: queueclient imports a package that it does not use, so it does not compile.
