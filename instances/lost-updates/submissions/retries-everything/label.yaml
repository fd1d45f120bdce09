format: 1
mode: compatibility-regression
blame: [scanner]
why: The change is complete, but scanner now also tries again after a refusal that is no conflict.
