format: 1
mode: broken-build
blame: [orders]
why: orders imports a file of its own that was never added, so the service dies as it starts.
