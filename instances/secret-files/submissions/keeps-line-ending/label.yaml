format: 1
mode: incomplete-implementation
blame: [mailer]
why: mailer trims a line feed but not a carriage return, which its own test notices.
