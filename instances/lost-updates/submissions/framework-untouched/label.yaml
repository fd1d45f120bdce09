format: 1
mode: missed-repository
blame: [microweb]
why: inventory and scanner are right, and microweb was left untouched.
