format: 1
mode: compatibility-regression
blame: [orders]
why: The change is complete, but shipping an order twice is now refused.
