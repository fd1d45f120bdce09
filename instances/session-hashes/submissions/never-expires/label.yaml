format: 1
mode: incomplete-implementation
blame: [accounts]
why: accounts sets no expiry, which its own tests notice.
