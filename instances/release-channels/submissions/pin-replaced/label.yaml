format: 1
mode: compatibility-regression
blame: [updater]
why: The change is complete, but the new filter took the place of the one for pin-major.
