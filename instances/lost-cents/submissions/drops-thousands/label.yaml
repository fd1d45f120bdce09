format: 1
mode: compatibility-regression
blame: [billing]
why: The change is complete, but billing no longer groups thousands.
