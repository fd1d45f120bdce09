format: 1
mode: broken-build
blame: [verspec]
why: verspec both derives and implements Ord, so it does not compile.
