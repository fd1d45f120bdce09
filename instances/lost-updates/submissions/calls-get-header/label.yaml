format: 1
mode: cross-repo-inconsistency
blame: [inventory]
why: inventory calls request.get_header, and microweb offers header. It shows as a 500 from the service.
