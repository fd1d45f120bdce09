format: 1
mode: incomplete-implementation
blame: [logkit]
why: logkit does not hand its rules to child loggers, which its own test notices.
