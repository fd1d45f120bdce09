format: 1
mode: compatibility-regression
blame: [recordstore]
why: The change is complete, but recordstore no longer refuses a duplicate id.
