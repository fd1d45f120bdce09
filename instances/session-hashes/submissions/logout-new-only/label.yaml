format: 1
mode: compatibility-regression
blame: [accounts]
why: The change is complete, but logout no longer ends a session in the old layout.
