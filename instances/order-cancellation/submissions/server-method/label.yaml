format: 1
mode: cross-repo-inconsistency
blame: [orders]
why: orders serves the route under PUT, and helpdesk sends POST.
