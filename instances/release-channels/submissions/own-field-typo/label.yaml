format: 1
mode: broken-build
blame: [updater]
why: updater misspells a field of its own Settings, so it does not compile.
