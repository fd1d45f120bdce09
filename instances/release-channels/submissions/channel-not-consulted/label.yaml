format: 1
mode: incomplete-implementation
blame: [updater]
why: updater reads the channel, but drops pre-releases on both. Only a joining test fails, and the two sides agree.
