format: 1
mode: compatibility-regression
blame: [logkit]
why: The change is complete, but a child logger no longer keeps the level of its parent.
