format: 1
mode: compatibility-regression
blame: [stencil]
why: The change is complete, but stencil now lets any unknown filter through.
